// Gives a page's own glTF what an exported level.glb carries in its extras, so that both are lit alike.
import { BufferAttribute, DirectionalLight, Light, Material, Mesh, Object3D, PointLight, SpotLight } from 'three';

/**
 * @typedef {object} Source How the scene's file was baked. Nodes and materials go by their index in it.
 * @property {number} scale
 * @property {number[]} undrawn
 * @property {number[]} skies
 * @property {number[]} shadowless
 * @property {{clear?: boolean, group?: string}[]} materials
 * @property {SourceLamp[]} lamps
 * @property {{node: number}[]} movingRooms
 * @property {{node: number, triangles: number[][]}[]} [fittings]
 *
 * @typedef {object} SourceLamp
 * @property {number} node
 * @property {number} intensity
 * @property {number} range
 * @property {string} group
 * @property {boolean} [castsShadow]
 * @property {{name: string, type: string, color: [number, number, number], spot?: {innerConeAngle: number, outerConeAngle: number}}} [light]
 * @property {{parent?: number, translation?: number[], rotation?: [number, number, number, number]}} [added] the node that the side file gives it
 */

const LIGHT_CLASSES = /** @type {Record<string, typeof PointLight | typeof SpotLight | typeof DirectionalLight>} */ ({
    point: PointLight,
    spot: SpotLight,
    directional: DirectionalLight,
});

/**
 * Gives a lamp the values that it was baked with. It gets a new light if the file has none of its type.
 * @param {SourceLamp} lamp
 * @param {Object3D} node
 * @param {Light} [own]
 */
function setUpLamp({ intensity, range, group, castsShadow, light: baked }, node, own) {
    const light = baked && !(own instanceof LIGHT_CLASSES[baked.type]) ? new LIGHT_CLASSES[baked.type]() : own;
    if (!light) return;
    if (light !== own) {
        light.position.set(0, 0, 0);
        if ('target' in light && light.target instanceof Object3D) light.add(light.target.translateZ(-1));
        node.add(light);
    }
    light.layers.set(0);
    if (baked) light.color.setRGB(...baked.color);
    light.intensity = intensity / Math.max(light.color.r, light.color.g, light.color.b, 1e-9);
    light.userData.lighttight = { ...light.userData.lighttight, group, lamp: baked?.name, ...(castsShadow === false && { castsShadow }) };
    if (!(light instanceof DirectionalLight)) Object.assign(light, { distance: range });
    if (baked?.spot) Object.assign(light, { angle: baked.spot.outerConeAngle, penumbra: 1 - baked.spot.innerConeAngle / baked.spot.outerConeAngle });
}

/**
 * Some triangles of a mesh cast no shadow. They go to the end of a copy's index, where its shadow's range leaves them out.
 * @param {Mesh} mesh
 * @param {number[]} triangles
 */
function spareShadow(mesh, triangles) {
    const spared = new Set(triangles);
    const indices = Array.from(mesh.geometry.index?.array ?? Array(mesh.geometry.attributes.position.count).keys());
    const casting = indices.filter((_, i) => !spared.has(Math.floor(i / 3)));
    if (casting.length === 0) {
        mesh.userData.lighttight = { ...mesh.userData.lighttight, castsShadow: false };
        return;
    }
    const sorted = casting.concat(indices.filter((_, i) => spared.has(Math.floor(i / 3))));
    mesh.geometry = mesh.geometry.clone().setIndex(new BufferAttribute(new Uint32Array(sorted), 1));
    mesh.onBeforeShadow = () => mesh.geometry.setDrawRange(0, casting.length);
    mesh.onAfterShadow = () => mesh.geometry.setDrawRange(0, Infinity);
}

/**
 * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} gltf
 * @param {import('./bake.js').LevelData} data
 */
export function tagSource({ parser, scene }, { source, portals, movers = [] }) {
    if (!source) throw new Error('the level was exported before it could be lit in place; export it again');
    /** @type {Map<number, Object3D>} */
    const nodes = new Map();
    for (const [object, indices = {}] of parser.associations) {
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
    source.movingRooms.forEach(({ node }, room) => tag(node, { carries: room }));
    movers.forEach(({ node }, mover) => tag(node, { mover }));

    // A node with more than one thing on it becomes a group of those, and they may be groups of meshes.
    const own = new Set(nodes.values());
    /** @type {(object: Object3D) => Object3D[]} */
    const partsOf = (object) => object.children.filter((child) => !own.has(child)).flatMap((child) => [child, ...partsOf(child)]);
    /** @type {Map<number, Light>} */
    const lights = new Map();
    for (const [index, node] of nodes) {
        for (const part of partsOf(node)) part.userData.lighttight = { ...node.userData.lighttight, leaf: undefined, carries: undefined, mover: undefined };
        const light = [node, ...partsOf(node)].find((part) => part instanceof Light);
        if (!light) continue;
        light.layers.disableAll(); // unless it is one of the lamps: the level adds the sun as it was baked
        lights.set(index, light);
    }
    for (const { node: index, triangles } of source.fittings ?? []) {
        const node = nodes.get(index);
        const meshes = (node ? [node, ...partsOf(node)] : []).filter((part) => part instanceof Mesh);
        meshes.forEach((mesh, primitive) => triangles[primitive]?.length > 0 && spareShadow(mesh, triangles[primitive]));
    }
    for (const lamp of source.lamps) {
        const node = nodes.get(lamp.node) ?? new Object3D();
        if (lamp.added) {
            node.position.fromArray(lamp.added.translation ?? [0, 0, 0]);
            node.quaternion.fromArray(lamp.added.rotation ?? [0, 0, 0, 1]);
            (nodes.get(lamp.added.parent ?? -1) ?? scene).add(node);
        }
        setUpLamp(lamp, node, lights.get(lamp.node));
    }
}
