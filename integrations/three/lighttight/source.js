// Gives a page's own glTF what an exported level.glb carries in its extras, so that both are lit alike.
import { DirectionalLight, Light, Material, Object3D } from 'three';

/**
 * @typedef {object} Source How the scene's file was baked. Nodes and materials go by their index in it.
 * @property {number} scale
 * @property {number[]} undrawn
 * @property {number[]} skies
 * @property {number[]} shadowless
 * @property {{clear?: boolean, group?: string}[]} materials
 * @property {{node: number, intensity: number, range: number, group: string}[]} lamps
 * @property {{node: number, riders: number[]}[]} movingRooms
 */

/**
 * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} gltf
 * @param {import('./bake.js').LevelData} data
 */
export function tagSource({ parser }, { source, portals }) {
    if (!source) throw new Error('the level was exported before it could be lit in place; export it again');
    /** @type {Map<number, Object3D>} */
    const nodes = new Map();
    for (const [object, indices] of parser.associations) {
        if (object instanceof Material) object.userData.lighttight = { ...source.materials[indices.materials ?? -1] };
        if (object instanceof Object3D && indices.nodes !== undefined) nodes.set(indices.nodes, object);
    }
    /** @type {(index: number, keys: object) => void} */
    const tag = (index, keys) => void Object.assign(nodes.get(index)?.userData.lighttight ?? {}, keys);
    for (const node of nodes.values()) node.userData.lighttight = {};
    for (const index of source.undrawn) tag(index, { undrawn: true });
    for (const index of source.skies) tag(index, { sky: true });
    for (const index of source.shadowless) tag(index, { castsShadow: false });
    for (const { node } of portals.flatMap(({ swings = [] }) => swings)) tag(node, { leaf: node });
    source.movingRooms.forEach(({ node, riders }, room) => {
        tag(node, { carries: room });
        for (const rider of riders) tag(rider, { room });
    });

    // A node with more than one thing on it becomes a group of those, and they may be groups of meshes.
    const own = new Set(nodes.values());
    const lamps = new Map(source.lamps.map((lamp) => [lamp.node, lamp]));
    /** @type {(object: Object3D) => Object3D[]} */
    const partsOf = (object) => object.children.filter((child) => !own.has(child)).flatMap((child) => [child, ...partsOf(child)]);
    for (const [index, node] of nodes) {
        for (const part of partsOf(node)) part.userData.lighttight = { ...node.userData.lighttight, leaf: undefined, carries: undefined };
        const light = [node, ...partsOf(node)].find((part) => part instanceof Light);
        const lamp = lamps.get(index);
        if (light && !lamp) light.visible = false; // the sun, which the level adds as it was baked
        if (!light || !lamp) continue;
        light.intensity = lamp.intensity / Math.max(light.color.r, light.color.g, light.color.b, 1e-9);
        light.userData.lighttight.group = lamp.group;
        if (!(light instanceof DirectionalLight)) Object.assign(light, { distance: lamp.range });
    }
}
