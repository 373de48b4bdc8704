#pragma once

#include "bake/color/color_baker.h"
#include "level/lights/prober.h"
#include "tests/support/studio.h"

namespace lt::test {

/// A baked level, whose light at a point can be both probed and drawn. Positions are the scene's own.
struct LitStudio : Studio {
    LitStudio(Level resolved, Settings given, double seconds = 0)
        : Studio{std::move(resolved)}, all{std::move(given)}, time{seconds}, bake{bakeOf(level, all.bake)} {
        settings = all.render;
        settings.shadowSize = 512;
        size = {9, 9};
        bakeColorLayers(bake, level, tracer, all, {}, {.time = time});
        renderer.setBake(bake);
        player.seek(time);
        player.paused = true;
    }

    ProbeReading probed(vec3 point, vec3 normal = kUp, std::optional<ReferenceKind> reference = {}) const {
        Settings chosen = all;
        chosen.reference.probePaths = 65536;
        Prober prober{level, tracer, chosen, time, {}};
        if (reference)
            prober.use(*reference);
        else
            prober.use(bake);
        return prober.read(point - vec3{level.scene->origin}, normal, 0);
    }

    vec3 drawn(vec3 point, vec3 normal = kUp) {
        player.moveCamera(aimed(point + 0.2f * normal + 0.02f * frameAround(normal)[0], point), true);
        frameAt(0, View::Light);
        const FloatImage values = renderer.readValues();
        return {values.at(4, 4)[0], values.at(4, 4)[1], values.at(4, 4)[2]};
    }

    Settings all;
    double time;
    Bake bake;
};

/// With no sun and no sky.
inline Settings inTheDark(GeneratorKind generator = GeneratorKind::Trace) {
    return {.bake = quick(generator, 1), .render = {.sunIntensity = 0, .skyIntensity = 0}};
}

/// A sealed room round kAir.
inline GltfWriter sealedRoom() {
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f), -1);
    scene.area("room", kAir);
    return scene;
}

}  // namespace lt::test
