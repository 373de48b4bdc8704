// Picks the scene box, or else the area, round a point, and blends to its look in seconds, whatever the frame rate.
import { CustomToneMapping, MathUtils, ShaderChunk } from 'three';

/**
 * Gives the renderer the tone mapping of Lighttight's viewer, under which the exposures were chosen. It leaves all but
 * the highlights as they are, where three.js's own curves darken a dim room further.
 * @param {import('three').WebGLRenderer} renderer
 */
export function useToneMapping(renderer) {
    ShaderChunk.tonemapping_pars_fragment = ShaderChunk.tonemapping_pars_fragment.replace(
        'vec3 CustomToneMapping( vec3 color ) { return color; }',
        `vec3 CustomToneMapping(vec3 color) {
            color *= toneMappingExposure;
            float peak = max(color.r, max(color.g, color.b));
            if (peak <= 0.6) return color;
            float over = peak - 0.6;
            float mapped = min(0.6 + 0.93 * over / (1.0 + 6.1 * over) + 0.1 * log(1.0 + 0.7 * over), 1.0);
            float pale = min(log(peak / 0.6) / log(16.0 / 0.6), 1.0);
            return mix(color / peak, vec3(1.0), pale * sqrt(pale)) * mapped;
        }`,
    );
    renderer.toneMapping = CustomToneMapping;
}

/** @type {import('./bake.js').LookValues} */
const DEFAULTS = { exposure: 0, glare: 0, farDistance: 30, bloom: 0, afterglow: 0, tint: [1, 1, 1] };

export class Exposure {
    /** As the last step left it. */
    blended = DEFAULTS;
    /** Whether that step followed a cut. */
    wasCut = true;

    #bake;
    /** @type {import('./bake.js').Look | undefined} */
    #look;
    #from = DEFAULTS;
    #elapsed = Infinity;

    /** @param {import('./bake.js').Bake} bake */
    constructor(bake) {
        this.#bake = bake;
    }

    /** The next step takes its look at once, as after a change of camera. */
    cut() {
        this.#look = undefined;
    }

    /**
     * Gives what the picture is to be multiplied by.
     * @param {import('three').Vector3} point of the bake
     * @param {number} seconds since the last step
     * @param {import('./bake.js').Look} [riding] the area of a moving room that the point is in
     */
    advance(point, seconds, riding) {
        const look = this.#boxAt(point) ?? riding ?? this.#bake.areaAt(point);
        this.wasCut = !this.#look;
        if (look !== this.#look) {
            this.#elapsed = this.#look ? 0 : Infinity;
            this.#from = this.blended;
            this.#look = look;
        }
        this.#elapsed += seconds;
        const progress = this.#elapsed < look.transition ? this.#elapsed / look.transition : 1;
        const [from, to] = [this.#from, { ...DEFAULTS, ...look }];
        this.blended = { ...DEFAULTS, tint: [...DEFAULTS.tint] };
        for (const key of /** @type {const} */ (['exposure', 'glare', 'farDistance', 'bloom', 'afterglow']))
            this.blended[key] = MathUtils.lerp(from[key], to[key], progress);
        for (const i of [0, 1, 2]) this.blended.tint[i] = MathUtils.lerp(from.tint[i], to.tint[i], progress);
        return 2 ** (this.blended.exposure + this.#bake.data.exposure);
    }

    /**
     * The present box is a little larger, and wins a tie, so that a walk along its edge does not flicker.
     * @param {import('three').Vector3} point
     */
    #boxAt(point) {
        const size = (/** @type {import('./bake.js').SceneBox} */ box) => box.volume * (box === this.#look ? 0.999 : 1);
        return this.#bake.data.sceneBoxes
            .filter((box) => this.#bake.follow(box === this.#look ? box.stayTree : box.enterTree, point) === 1)
            .sort((a, b) => b.priority - a.priority || size(a) - size(b))
            .at(0);
    }
}
