// A room that moves, such as a lift's cabin. It has a bake of its own, which rides with its node.
import { Color, MathUtils, Matrix4, Vector3 } from 'three';

import { MAX_OPENINGS } from './textures.js';

/** Further than this from every point of its way, in metres, it is not known whether the sun shines on a room. */
const OFF_THE_WAY = 2;

/** @typedef {{portal: number, point: Vector3, outward: Vector3, share: number}} Opening */

/**
 * Its portals to the outside, in its bake's frame, the largest first.
 * @param {import('./bake.js').Bake} bake
 * @returns {Opening[]}
 */
function openingsOf({ data, tables }) {
    const all = data.portals.flatMap(({ areas, door, open }, i) => {
        if (!areas.includes(0) || !(door || open)) return [];
        const first = 4 * (tables[1] + 5 * i);
        const fromPortal = new Matrix4().fromArray([...tables.subarray(first, first + 12), 0, 0, 0, 1]).transpose().invert();
        const outward = new Vector3(0, 0, areas[1] === 0 ? 1 : -1).transformDirection(fromPortal);
        return [{ portal: i, point: new Vector3().setFromMatrixPosition(fromPortal), outward, share: tables[first + 12] * tables[first + 13] }];
    });
    const total = all.reduce((sum, { share }) => sum + share, 0);
    return all.map((opening) => ({ ...opening, share: opening.share / total })).sort((a, b) => b.share - a.share);
}

/** @type {(a: Opening, b: Opening) => number} Those on different sides are far apart. */
const apart = (a, b) => a.point.distanceTo(b.point) + 100 * a.outward.distanceTo(b.outward);

/**
 * The shader reads the light at a few, each as unlike the others as can be. Gives them, and for each of all the index of the nearest.
 * @param {Opening[]} all
 */
function chooseOpenings(all) {
    const chosen = all.slice(0, 1);
    /** @type {(opening: Opening) => number[]} */
    const gaps = (opening) => chosen.map((other) => apart(opening, other));
    while (chosen.length < Math.min(all.length, MAX_OPENINGS)) chosen.push(all.reduce((a, b) => (Math.min(...gaps(b)) > Math.min(...gaps(a)) ? b : a)));
    const slots = all.map((opening) => gaps(opening).indexOf(Math.min(...gaps(opening))));
    return { slots, chosen: chosen.map((opening, slot) => ({ ...opening, share: all.reduce((sum, { share }, i) => sum + (slots[i] === slot ? share : 0), 0) })) };
}

export class MovingRoom {
    #baked;
    #openings;
    #nodeFromLevel;

    /**
     * @param {import('./bake.js').BakedRoom} baked
     * @param {import('./bake.js').Bake} bake its own
     * @param {import('three').Object3D} node at rest
     * @param {Matrix4} worldFromLevel
     */
    constructor(baked, bake, node, worldFromLevel) {
        this.#baked = baked;
        this.name = baked.name;
        this.bake = bake;
        this.node = node;
        const all = openingsOf(bake);
        const { slots, chosen } = chooseOpenings(all);
        this.#openings = chosen;
        bake.openings = new Map(all.map(({ portal }, i) => [portal, { slot: slots[i], sun: new Color(0) }]));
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
        this.bake.colors.sun.copy(outer.colors.sun);
        const worldFromLevel = new Matrix4().multiplyMatrices(this.node.matrixWorld, this.#nodeFromLevel);
        this.bake.place(worldFromLevel);
        const toWorld = this.bake.bakeFromWorld.clone().invert();
        this.#findSun(outer, outer.bakeFromWorld.clone().multiply(toWorld));
        this.bake.update(worldFromLevel, textures);
        const openings = this.#openings.flatMap(({ point, outward, share }) => [...point.clone().applyMatrix4(toWorld), share, ...outward.clone().transformDirection(toWorld), 0]);
        textures.write(textures.roomAt(index), [...textures.baseOf(this.bake), this.#openings.length, ...openings]);
    }

    /**
     * Each opening has the sun of the nearest point of the way. Its bounce fades as the room turns from how it was baked.
     * @param {import('./bake.js').Bake} outer
     * @param {Matrix4} outerFromOwn between the two bakes' frames
     */
    #findSun(outer, outerFromOwn) {
        const { middle, toSun, sunOnWay = [] } = this.#baked;
        if (!middle || !toSun || sunOnWay.length === 0) return;
        const point = new Vector3(...middle).applyMatrix4(outerFromOwn);
        const away = (/** @type {{at: number[]}} */ { at }) => Math.hypot(at[0] - point.x, at[1] - point.y, at[2] - point.z);
        const nearest = sunOnWay.reduce((a, b) => (away(b) < away(a) ? b : a));
        const cosine = new Vector3(...toSun).transformDirection(outerFromOwn).dot(new Vector3(...outer.data.daylight.toSun));
        const kept = away(nearest) < OFF_THE_WAY ? MathUtils.smoothstep(cosine, 0.707, 0.966) : 0;
        this.bake.openings?.forEach(({ sun }, portal) => sun.fromArray(nearest.shares[portal]).multiplyScalar(kept));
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
