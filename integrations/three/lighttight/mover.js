// A node that carries panes or emissive surfaces. Their tint and their light follow it.
import { Matrix3, Vector3 } from 'three';

import { travels } from './bake.js';
import { TREE_TEXELS } from './textures.js';

export class Mover {
    #index;
    #node;
    #nodeFromBake;

    /**
     * @param {import('./bake.js').Bake} bake placed where the level is
     * @param {number} index in its data.movers
     * @param {import('three').Object3D} node at rest
     */
    constructor(bake, index, node) {
        this.#index = index;
        this.#node = node;
        this.#nodeFromBake = bake.bakeFromWorld.clone().multiply(node.matrixWorld).invert();
    }

    /**
     * @param {import('./bake.js').Bake} bake
     * @param {import('./textures.js').Textures} textures
     */
    update(bake, textures) {
        this.#node.updateWorldMatrix(true, false);
        const motion = bake.bakeFromWorld.clone().multiply(this.#node.matrixWorld).multiply(this.#nodeFromBake);
        const baked = bake.data.movers?.[this.#index];
        if (baked && travels(baked))
            bake.moveSource(baked, new Vector3(...baked.at).applyMatrix4(motion), new Vector3(...baked.direction).applyMatrix3(new Matrix3().setFromMatrix4(motion)));
        textures.write(textures.firstTree + TREE_TEXELS * this.#index + 1, motion.invert().transpose().toArray().slice(0, 12));
    }
}
