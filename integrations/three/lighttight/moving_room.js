// A room that moves, such as a lift's cabin. It has a bake of its own, which rides with its node.
import { Matrix4, Vector3 } from 'three';

import { MAX_OPENINGS } from './textures.js';

/**
 * Its portals to the outside, in its bake's frame. Of too many, a few stand for the others, chosen evenly by their size.
 * @param {import('./bake.js').Bake} bake
 */
function openingsOf({ data, tables }) {
    const all = data.portals.flatMap(({ areas, door, open }, i) => {
        if (!areas.includes(0) || !(door || open)) return [];
        const first = 4 * (tables[1] + 5 * i);
        const fromPortal = new Matrix4().fromArray([...tables.subarray(first, first + 12), 0, 0, 0, 1]).transpose().invert();
        const outward = new Vector3(0, 0, areas[1] === 0 ? 1 : -1).transformDirection(fromPortal);
        return [{ point: new Vector3().setFromMatrixPosition(fromPortal), outward, share: tables[first + 12] * tables[first + 13] }];
    });
    const total = all.reduce((sum, { share }) => sum + share, 0);
    if (all.length <= MAX_OPENINGS) return all.map((opening) => ({ ...opening, share: opening.share / total }));
    return Array.from({ length: MAX_OPENINGS }, (_, i) => {
        let left = (total * (i + 0.5)) / MAX_OPENINGS;
        return { ...(all.find(({ share }) => (left -= share) < 0) ?? all[0]), share: 1 / MAX_OPENINGS };
    });
}

export class MovingRoom {
    #openings;
    #nodeFromLevel;

    /**
     * @param {string} name
     * @param {import('./bake.js').Bake} bake its own
     * @param {import('three').Object3D} node at rest
     * @param {Matrix4} worldFromLevel
     */
    constructor(name, bake, node, worldFromLevel) {
        this.name = name;
        this.bake = bake;
        this.node = node;
        this.#openings = openingsOf(bake);
        this.#nodeFromLevel = node.matrixWorld.clone().invert().multiply(worldFromLevel);
        bake.colors.sky.setScalar(1); // the shader multiplies it by the light on the openings
    }

    /**
     * Follows the node.
     * @param {import('./bake.js').Bake} outer the level's
     * @param {import('./textures.js').Textures} textures
     * @param {number} index among the level's moving rooms
     */
    update(outer, textures, index) {
        this.node.updateWorldMatrix(true, false);
        this.bake.groups = outer.groups;
        this.bake.colors.lamps.copy(outer.colors.lamps);
        this.bake.update(new Matrix4().multiplyMatrices(this.node.matrixWorld, this.#nodeFromLevel), textures);
        const toWorld = this.bake.bakeFromWorld.clone().invert();
        const openings = this.#openings.flatMap(({ point, outward, share }) => [...point.clone().applyMatrix4(toWorld), share, ...outward.clone().transformDirection(toWorld), 0]);
        textures.write(textures.roomAt(index), [...textures.baseOf(this.bake), this.#openings.length, ...openings]);
    }

    /**
     * Its area at a point of the world, if the point is inside it.
     * @param {Vector3} position
     */
    areaAt(position) {
        const area = this.bake.areaAt(position.clone().applyMatrix4(this.bake.bakeFromWorld));
        return area === this.bake.data.areas[0] ? undefined : area;
    }
}
