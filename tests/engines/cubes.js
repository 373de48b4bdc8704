// Small scenes whose every mesh is a cube of 1 m.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { WORK } from './support.js';

/** @import { Triple } from './shots.d.ts' */

export const GREY = { pbrMetallicRoughness: { baseColorFactor: [0.5, 0.5, 0.5, 1], metallicFactor: 0 } };
export const LUX_OF_WHITE = 683 * Math.PI;

/**
 * Mesh n has material n. That of a node with a skin hangs wholly on its first joint.
 * @param {string} name
 * @param {{nodes: {children?: number[], [key: string]: unknown}[], materials?: object[], [key: string]: unknown}} parts of the glTF
 * @param {{nodes: number[], from: Triple, to: Triple}} [motion] takes a second
 */
export function writeCubes(name, { nodes, materials = [GREY], ...more }, motion) {
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => [(i & 1) - 0.5, ((i >> 1) & 1) - 0.5, (i >> 2) - 0.5]);
    const faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    const positions = faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]).flatMap((i) => corners.slice(3 * i, 3 * i + 3));
    const data = Buffer.from(new Float32Array([...positions, 0, 1, ...(motion ? [...motion.from, ...motion.to] : [0, 0, 0, 0, 0, 0])]).buffer);
    const weights = Buffer.concat([Buffer.alloc(144), Buffer.from(new Float32Array(144).map((_, i) => Number(i % 4 === 0)).buffer)]);
    const skinOf = (/** @type {number} */ mesh) => nodes.some((node) => node.mesh === mesh && 'skin' in node) && { JOINTS_0: 3, WEIGHTS_0: 4 };
    const children = nodes.flatMap((node) => node.children ?? []);
    const gltf = {
        asset: { version: '2.0' },
        scenes: [{ nodes: [...nodes.keys()].filter((node) => !children.includes(node)) }],
        scene: 0,
        nodes,
        meshes: materials.map((_, material) => ({ primitives: [{ attributes: { POSITION: 0, ...skinOf(material) }, material }] })),
        materials,
        animations: motion && [{ channels: motion.nodes.map((node) => ({ sampler: 0, target: { node, path: 'translation' } })), samplers: [{ input: 1, output: 2 }] }],
        accessors: [
            { bufferView: 0, componentType: 5126, type: 'VEC3', count: 36, min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] },
            { bufferView: 1, componentType: 5126, type: 'SCALAR', count: 2, min: [0], max: [1] },
            { bufferView: 1, byteOffset: 8, componentType: 5126, type: 'VEC3', count: 2 },
            { bufferView: 2, componentType: 5121, type: 'VEC4', count: 36 },
            { bufferView: 3, componentType: 5126, type: 'VEC4', count: 36 },
        ],
        bufferViews: [{ buffer: 0, byteLength: 432 }, { buffer: 0, byteOffset: 432, byteLength: 32 }, { buffer: 1, byteLength: 144 }, { buffer: 1, byteOffset: 144, byteLength: 576 }],
        buffers: [data, weights].map((bytes) => ({ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${bytes.toString('base64')}` })),
        ...more,
    };
    const file = join(WORK, `${name}.gltf`);
    writeFileSync(file, JSON.stringify(gltf));
    return file;
}

/** @type {(min: Triple, max: Triple, more?: object) => {mesh: number, translation: number[], scale: number[]}} */
export const block = (min, max, more = {}) => ({
    mesh: 0,
    translation: min.map((low, i) => (low + max[i]) / 2),
    scale: min.map((low, i) => max[i] - low),
    ...more,
});

/**
 * Six slabs, 20 cm thick, round that air: the two at its ends in x, then those in y and z.
 * @param {Triple} min
 * @param {Triple} max
 */
export const wallsRound = (min, max) =>
    [0, 1, 2].flatMap((axis) =>
        [min[axis] - 0.2, max[axis]].map((from) => {
            const [low, high] = [min.map((v) => v - 0.2), max.map((v) => v + 0.2)];
            [low[axis], high[axis]] = [from, from + 0.2];
            return block(/** @type {Triple} */ (low), /** @type {Triple} */ (high));
        }),
    );

/** @type {(light: number, translation: Triple, more?: object) => Record<string, unknown>} */
export const lampAt = (light, translation, more = {}) => ({ translation, extensions: { KHR_lights_punctual: { light } }, ...more });
