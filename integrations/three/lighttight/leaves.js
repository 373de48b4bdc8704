// Puts a door's leaves where the scene's animation has them for a fraction of the light.
import { Matrix4, Quaternion, Vector3 } from 'three';

/** @param {number[]} numbers of a matrix */
function decompose(numbers) {
    const parts = { position: new Vector3(), rotation: new Quaternion(), scale: new Vector3() };
    new Matrix4().fromArray(numbers).decompose(parts.position, parts.rotation, parts.scale);
    return parts;
}

export class Leaves {
    #level;
    /** @type {Map<number, import('three').Object3D>} by their index in the scene's file */
    #nodes = new Map();

    /**
     * @param {import('three').Object3D} level in whose frame the poses are
     * @param {import('three').Object3D} model
     */
    constructor(level, model) {
        this.#level = level;
        model.traverse((node) => node.userData.lighttight?.leaf !== undefined && this.#nodes.set(node.userData.lighttight.leaf, node));
    }

    /**
     * @param {import('./bake.js').Swing[]} swings parents before their children
     * @param {number} open
     */
    pose(swings, open) {
        for (const { node: index, poses } of swings) {
            const node = this.#nodes.get(index);
            if (!node?.parent) continue;
            const at = open * (poses.length - 1);
            const [a, b] = [Math.floor(at), Math.ceil(at)].map((step) => decompose(poses[step]));
            const inLevel = new Matrix4().compose(a.position.lerp(b.position, at % 1), a.rotation.slerp(b.rotation, at % 1), a.scale.lerp(b.scale, at % 1));
            this.#level.updateWorldMatrix(true, false);
            node.parent.updateWorldMatrix(true, false);
            node.parent.matrixWorld.clone().invert().multiply(this.#level.matrixWorld).multiply(inLevel).decompose(node.position, node.quaternion, node.scale);
        }
    }
}
