// Keeps the bake in step with the lamps: a moving lamp's bounce, and the lamps that direct_light.glsl draws.
import { SpotLight, Vector3 } from 'three';

import { travels } from './bake.js';
import { LAMP_TEXELS } from './textures.js';

/** A lamp that is further than this from where it was baked, in metres, has no use for its baked shadow. */
const STRAYED = 0.1;

/** @typedef {import('./lights.js').Lamp} Lamp */

export class BakedLamps {
    #bake;
    #textures;
    /** In the order of their areas. */
    #lamps;

    /**
     * @param {Lamp[]} lamps
     * @param {import('./bake.js').Bake} bake
     * @param {import('./textures.js').Textures} textures
     */
    constructor(lamps, bake, textures) {
        this.#bake = bake;
        this.#textures = textures;
        const byName = new Map(lamps.map((lamp) => [lamp.light.userData.lighttight?.lamp, lamp]));
        this.#lamps = (bake.data.lamps ?? [])
            .flatMap((baked) => {
                const lamp = byName.get(baked.name);
                return lamp ? [{ lamp, baked, area: baked.stops[0].area }] : [];
            })
            .sort((a, b) => a.area - b.area);
        const areas = this.#lamps.map(({ area }) => area);
        for (const area of new Set(areas)) textures.write(textures.firstArea + area, [areas.indexOf(area), areas.lastIndexOf(area) + 1]);
    }

    /** @param {(lamp: Lamp) => number} leftOver the part of its intensity that three.js does not draw */
    update(leftOver) {
        const { bakeFromWorld } = this.#bake;
        const { lists, firstArea, firstLamp } = this.#textures;
        const metres = bakeFromWorld.getMaxScaleOnAxis();
        let hasShares = false;
        this.#lamps.forEach(({ lamp, baked }, slot) => {
            const { stops, shadowRow } = baked;
            const { light } = lamp;
            const point = light.getWorldPosition(new Vector3()).applyMatrix4(bakeFromWorld);
            const spot = light instanceof SpotLight ? light : undefined;
            const direction = spot?.target.getWorldPosition(new Vector3()).applyMatrix4(bakeFromWorld).sub(point).normalize();
            if (travels(baked)) this.#bake.moveSource(baked, point, direction);

            const isDrawn = shadowRow !== undefined && leftOver(lamp) > 0 && point.distanceTo(new Vector3(...stops[0].at)) < STRAYED;
            hasShares ||= isDrawn;
            const outer = Math.cos(spot?.angle ?? Math.PI);
            const slope = spot ? 1 / Math.max(Math.cos(spot.angle * (1 - spot.penumbra)) - outer, 0.001) : 0;
            const texels = [
                [Number(isDrawn), 0, shadowRow ?? 0, 0],
                [...point, light.distance > 0 ? 1 / (light.distance * metres) : 0],
                [...(direction ?? [0, 0, 0]), outer],
                [...light.color.clone().multiplyScalar((leftOver(lamp) * metres ** light.decay) / Math.PI), 0],
                [light.decay, 1, slope, 0],
            ];
            this.#textures.write(firstLamp + LAMP_TEXELS * slot, texels.flat());
        });
        this.#textures.write(lists + 1, [this.#lamps.length, firstLamp, firstArea, Number(hasShares)]);
    }
}
