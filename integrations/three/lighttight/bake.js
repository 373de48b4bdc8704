// The files of light that `lighttight export` writes, and the one small texture that changes at run time.
import { Color, DataTexture, FloatType, Matrix4, RGBAFormat, UnsignedByteType } from 'three';

const VERSION = 2;
const STATE_WIDTH = 256;

/**
 * @typedef {[number, number, number]} Triple
 * @typedef {{name: string, exposure: number, transition: number}} Look
 * @typedef {Look & {priority: number, volume: number, enterTree: number, stayTree: number}} SceneBox
 * @typedef {object} LevelData What level.json holds.
 * @property {number} version
 * @property {Triple} origin
 * @property {{min: Triple, max: Triple}} bounds
 * @property {{eye: Triple, forward: Triple, yFov: number}} viewpoint
 * @property {Record<'toSun' | 'sunColor' | 'skyColor' | 'zenithColor' | 'horizonColor', Triple>} daylight
 * @property {number} lampScale
 * @property {{name: string, factor: number}[]} [lampGroups]
 * @property {number} exposure
 * @property {Look[]} areas
 * @property {{name: string, areas: [number, number], door: boolean, open: number, leaves: string[]}[]} portals
 * @property {SceneBox[]} sceneBoxes
 * @property {{name: string, way: {at: Triple, sky: number, sun: Triple, lamps: Triple, groups?: Record<string, Triple>}[]}[]} [movingRooms]
 * @property {{source: 'sky' | 'sun' | 'lamps', doors: number[], group?: string}[]} weights
 */

/** @param {string | URL} url */
export async function download(url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url}: the server answered ${response.status}`);
    return response;
}

/**
 * @param {string} url
 * @param {typeof Float32Array | typeof Uint8Array} Channels
 */
async function loadDds(url, Channels) {
    const bytes = await (await download(url)).arrayBuffer();
    const [, , , height = 0, width = 0] = new Uint32Array(bytes, 0, Math.min(bytes.byteLength >> 2, 5));
    if (bytes.byteLength !== 128 + width * height * 4 * Channels.BYTES_PER_ELEMENT)
        throw new Error(`${url}: it is damaged or cut off; export the level again`);
    const type = Channels === Float32Array ? FloatType : UnsignedByteType;
    const texture = new DataTexture(new Channels(bytes, 128), width, height, RGBAFormat, type);
    texture.needsUpdate = true;
    return texture;
}

export class Bake {
    /** @param {string} folder */
    static async load(folder) {
        const data = /** @type {LevelData} */ (await (await download(`${folder}/level.json`)).json());
        if (!(data.version >= 1 && data.version <= VERSION))
            throw new Error(`${folder}: its data has version ${data.version}, and this module reads up to ${VERSION}; export the level again`);
        const textures = [loadDds(`${folder}/tables.dds`, Float32Array), loadDds(`${folder}/colors.dds`, Uint8Array)];
        const [tables, colors] = await Promise.all(textures);
        return new Bake(data, tables, colors);
    }

    #tables;
    #state;

    /**
     * @param {LevelData} data
     * @param {DataTexture} tables
     * @param {DataTexture} colors
     */
    constructor(data, tables, colors) {
        this.data = data;
        /** What each source's baked light is multiplied by. */
        this.colors = {
            sky: new Color(...data.daylight.skyColor),
            sun: new Color(...data.daylight.sunColor),
            lamps: new Color(1, 1, 1),
        };
        /** By portal, from 0 for a shut door to 1. */
        this.open = data.portals.map((portal) => portal.open);
        /** By a lamp group's name, what its light is multiplied by. */
        this.groups = new Map((data.lampGroups ?? []).map(({ name, factor }) => [name, factor]));
        this.bakeFromWorld = new Matrix4();

        const rows = Math.ceil((4 + data.portals.length + data.weights.length) / STATE_WIDTH);
        this.#tables = /** @type {Float32Array} */ (tables.image.data);
        this.#state = new Float32Array(4 * STATE_WIDTH * rows);
        /** For lsao_textures.glsl. */
        this.uniforms = {
            lsaoTables: { value: tables },
            lsaoColors: { value: colors },
            lsaoState: { value: new DataTexture(this.#state, STATE_WIDTH, rows, RGBAFormat, FloatType) },
        };
    }

    /**
     * Sends the level's position, the colours and the doors to the shaders.
     * @param {Matrix4} worldFromLevel
     */
    update(worldFromLevel) {
        this.bakeFromWorld.makeTranslation(...this.data.origin).premultiply(worldFromLevel).invert();
        this.bakeFromWorld.clone().transpose().toArray(this.#state);
        this.colors.sky.toArray(this.#state, 12);
        this.data.portals.forEach((portal, i) => (this.#state[4 * (4 + i)] = portal.door ? 1 - this.open[i] : 0));
        const weight = new Color();
        this.data.weights.forEach(({ source, doors, group = '' }, i) => {
            const passed = doors.reduce((product, door) => product * this.open[door], this.groups.get(group) ?? 1);
            weight.copy(this.colors[source]).multiplyScalar(passed).toArray(this.#state, 4 * (4 + this.open.length + i));
        });
        this.uniforms.lsaoState.value.needsUpdate = true;
    }

    /**
     * The number that a tree of planes gives a point of the bake.
     * @param {number} link
     * @param {import('three').Vector3} point
     */
    follow(link, { x, y, z }) {
        const t = this.#tables;
        while (link >= 0) {
            const at = 8 + 8 * link;
            link = t[t[at] * x + t[at + 1] * y + t[at + 2] * z + t[at + 3] > 0 ? at + 4 : at + 5];
        }
        return -1 - link;
    }

    /** @param {import('three').Vector3} point of the bake */
    areaAt(point) {
        const { areas, portals } = this.data;
        const place = this.follow(this.#tables[4], point);
        const inDoorways = place - areas.length;
        return areas[inDoorways < 0 ? place : portals[inDoorways >> 1].areas[inDoorways & 1]];
    }

    dispose() {
        for (const { value } of Object.values(this.uniforms)) value.dispose();
    }
}
