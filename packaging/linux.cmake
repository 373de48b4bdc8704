# The toolchain for any Linux: conda-forge's GCC, which links against glibc 2.28. LIGHTTIGHT_GCC is where it is unpacked.
# libstdc++ is linked in and kept private, since the user's OpenGL driver brings the one that it needs.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LIGHTTIGHT_GCC)
set(CMAKE_C_COMPILER ${LIGHTTIGHT_GCC}/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${LIGHTTIGHT_GCC}/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
set(CMAKE_FIND_ROOT_PATH ${LIGHTTIGHT_GCC} ${LIGHTTIGHT_GCC}/x86_64-conda-linux-gnu/sysroot)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
