// A room that moves, such as a lift's cabin. It has a bake of its own, which rides with its node.
import { Color, Matrix4, Vector3 } from 'three';

export class MovingRoom {
    #way;
    #nodeFromLevel;
    /** @type {Map<import('three').Material, import('three').Material>} */
    #materials = new Map();

    /**
     * @param {NonNullable<import('./bake.js').LevelData['movingRooms']>[number]} data
     * @param {import('./bake.js').Bake} bake its own
     * @param {import('three').Object3D} node at rest, in a level that lies at the origin
     */
    constructor(data, bake, node) {
        this.name = data.name;
        this.bake = bake;
        this.#way = data.way;
        this.node = node;
        this.#nodeFromLevel = node.matrixWorld.clone().invert();
    }

    /**
     * The room's copy of a material, as a material reads only one bake.
     * @param {import('three').Material} material
     */
    copyOf(material) {
        const copy = this.#materials.get(material) ?? material.clone();
        this.#materials.set(material, copy);
        return copy;
    }

    /**
     * Follows the node. The room's sky is the light outside it, at the nearest point of its way.
     * @param {import('./bake.js').Bake} outer the level's
     */
    update(outer) {
        const here = this.node.getWorldPosition(new Vector3()).applyMatrix4(outer.bakeFromWorld);
        const away = (/** @type {{at: import('./bake.js').Triple}} */ { at }) => here.distanceToSquared(new Vector3(...at));
        const { sky, sun, lamps, groups } = this.#way.reduce((best, point) => (away(point) < away(best) ? point : best));
        const lamplight = new Color(0, 0, 0);
        for (const [group, light] of Object.entries(groups ?? { lamps })) lamplight.add(new Color(...light).multiplyScalar(outer.groups.get(group) ?? 1));
        this.bake.groups = outer.groups;
        this.bake.colors.sky
            .copy(outer.colors.sky)
            .multiplyScalar(sky)
            .add(new Color(...sun).multiply(outer.colors.sun))
            .add(lamplight.multiply(outer.colors.lamps));
        this.bake.colors.lamps.copy(outer.colors.lamps);
        this.bake.update(new Matrix4().multiplyMatrices(this.node.matrixWorld, this.#nodeFromLevel));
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
