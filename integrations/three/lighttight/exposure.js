// Picks the scene box, or else the area, round a point, and blends to its exposure in seconds, whatever the frame rate.

export class Exposure {
    #bake;
    /** @type {import('./bake.js').Look | undefined} */
    #look;
    #from = 0;
    #elapsed = Infinity;
    #stops = 0;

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
     */
    advance(point, seconds) {
        const look = this.#boxAt(point) ?? this.#bake.areaAt(point);
        if (look !== this.#look) {
            this.#elapsed = this.#look ? 0 : Infinity;
            this.#from = this.#stops;
            this.#look = look;
        }
        this.#elapsed += seconds;
        const progress = this.#elapsed < look.transition ? this.#elapsed / look.transition : 1;
        this.#stops = this.#from + (look.exposure - this.#from) * progress;
        return 2 ** (this.#stops + this.#bake.data.exposure);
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
