// MinGW's GCC keeps thread_local objects in memory that belongs to one pthread key, and runs their destructors from
// another. Keys are cleared in the order in which they were made, so it frees the objects before it destroys them.
// This takes the place of its function that registers a destructor, with a key that is made before any other.
#include <cxxabi.h>
#include <pthread.h>

#include <memory>

namespace {

struct Destructor {
    void (*destroy)(void*);
    void* object;
    Destructor* earlier;
};

pthread_key_t latestDestructor;

void runDestructors(void* latest) {
    pthread_setspecific(latestDestructor, nullptr);
    for (std::unique_ptr<Destructor> next{static_cast<Destructor*>(latest)}; next; next.reset(next->earlier))
        next->destroy(next->object);
}

[[gnu::constructor(101)]] void makeKey() {
    pthread_key_create(&latestDestructor, runDestructors);
}

}  // namespace

extern "C" int __cxxabiv1::__cxa_thread_atexit(void (*destroy)(void*), void* object, void* /*library*/) noexcept {
    auto* earlier = static_cast<Destructor*>(pthread_getspecific(latestDestructor));
    return pthread_setspecific(latestDestructor, new Destructor{destroy, object, earlier});
}
