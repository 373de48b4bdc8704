// The files of light that `lighttight export` writes, and what multiplies their terms at run time.
import { Color, Matrix4, Vector3 } from 'three';

const VERSION = 4;

/**
 * @typedef {[number, number, number]} Triple
 * @typedef {Record<'exposure' | 'glare' | 'farDistance' | 'bloom' | 'afterglow', number> & {tint: Triple}} LookValues
 * @typedef {Partial<LookValues> & {name: string, exposure: number, transition: number}} Look
 * @typedef {{node: number, poses: number[][]}} Swing
 * @typedef {Look & {priority: number, volume: number, enterTree: number, stayTree: number}} SceneBox
 * @typedef {{at: Triple, direction: Triple, area: number}} Stop
 * @typedef {{name: string, stops: Stop[], fluxes?: Record<string, Triple>, shadowRow?: number}} BakedLamp
 * @typedef {{node: number, panes: [number, number], at: Triple, direction: Triple, stops: Stop[], fluxes?: Record<string, Triple>}} BakedMover
 * @typedef {{name: string, middle?: Triple, toSun?: Triple, sunOnWay?: {at: Triple, shares: Triple[]}[]}} BakedRoom
 * @typedef {object} LevelData What level.json holds.
 * @property {number} version
 * @property {Triple} origin
 * @property {{min: Triple, max: Triple}} bounds
 * @property {import('./source.js').Source} [source]
 * @property {{eye: Triple, forward: Triple, yFov: number}} viewpoint
 * @property {Record<'toSun' | 'sunColor' | 'skyColor' | 'zenithColor' | 'horizonColor', Triple>} daylight
 * @property {number} lampScale
 * @property {{name: string, factor: number}[]} [lampGroups]
 * @property {number} exposure
 * @property {Look[]} areas
 * @property {{name: string, areas: [number, number], door: boolean, open: number, leaves: string[], swings?: Swing[]}[]} portals
 * @property {SceneBox[]} sceneBoxes
 * @property {BakedRoom[]} [movingRooms]
 * @property {BakedMover[]} [movers]
 * @property {BakedLamp[]} [lamps]
 * @property {[number, number]} [panes]
 * @property {{source: 'sky' | 'sun' | 'lamps', doors: number[], group?: string, lamp?: number, mover?: number, stop?: number, area?: number, direct?: number, bounce?: Triple}[]} weights
 */

/**
 * Whether its light follows it.
 * @param {BakedLamp | BakedMover} source
 */
export const travels = ({ stops, fluxes }) => stops.length > 1 || fluxes !== undefined;

/** @param {string | URL} url */
export async function download(url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url}: the server answered ${response.status}`);
    return response;
}

/**
 * The bytes of its texels.
 * @param {string} url
 * @param {number} texelBytes
 */
async function loadDds(url, texelBytes) {
    const bytes = await (await download(url)).arrayBuffer();
    const [, , , height = 0, width = 0] = new Uint32Array(bytes, 0, Math.min(bytes.byteLength >> 2, 5));
    if (bytes.byteLength !== 128 + width * height * texelBytes) throw new Error(`${url}: it is damaged or cut off; export the level again`);
    return bytes.slice(128);
}

export class Bake {
    /** @param {string} folder */
    static async load(folder) {
        const data = /** @type {LevelData} */ (await (await download(`${folder}/level.json`)).json());
        if (!(data.version >= 1 && data.version <= VERSION))
            throw new Error(`${folder}: its data has version ${data.version}, and this module reads up to ${VERSION}; export the level again`);
        const [tables, cells] = await Promise.all([loadDds(`${folder}/tables.dds`, 16), loadDds(`${folder}/colors.dds`, 4)]);
        return new Bake(data, new Float32Array(tables), new Uint8Array(cells));
    }

    /** @type {Map<object | undefined, number[]>} by a lamp or a mover, the share of each of its stops */
    #stopShares = new Map();
    /** @type {Map<BakedLamp | BakedMover, Look>} the sources that have no stop in the area where they are, with that area */
    #strays = new Map();
    /** @type {Map<number, {slot: number, sun: Color}> | undefined} a moving room's, by portal: which of the shader's it is, and its share of the sun */
    openings;

    /**
     * @param {LevelData} data
     * @param {Float32Array} tables
     * @param {Uint8Array} cells
     */
    constructor(data, tables, cells) {
        this.data = data;
        this.tables = tables;
        this.cells = cells;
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
    }

    /** How many texels of the state it has. */
    get stateSize() {
        return 4 + this.data.portals.length + this.data.weights.length;
    }

    /** @param {Matrix4} worldFromLevel */
    place(worldFromLevel) {
        this.bakeFromWorld.makeTranslation(...this.data.origin).premultiply(worldFromLevel).invert();
    }

    /**
     * Sends the level's position, the colours and the doors to the shaders.
     * @param {Matrix4} worldFromLevel
     * @param {import('./textures.js').Textures} textures
     */
    update(worldFromLevel, textures) {
        const first = textures.baseOf(this)[2];
        this.place(worldFromLevel);
        textures.write(first, this.bakeFromWorld.clone().transpose().toArray().slice(0, 12));
        textures.write(first + 3, this.colors.sky.toArray());
        /** @type {(portal: number) => number} as lsao_textures.glsl numbers the light outside */
        const sourceOf = (portal) => 2 + (this.openings?.get(portal)?.slot ?? -1);
        this.data.portals.forEach((portal, i) => textures.write(first + 4 + i, [portal.door ? 1 - this.open[i] : 0, sourceOf(i)]));
        const weight = new Color();
        this.data.weights.forEach(({ source, doors, group = '', lamp = -1, mover = -1, stop = 0, area = -1, direct = 0, bounce }, i) => {
            const share = this.#stopShares.get(this.data.lamps?.[lamp] ?? this.data.movers?.[mover])?.[stop] ?? Number(stop === 0);
            const passed = doors.reduce((product, door) => product * this.open[door], share * (this.groups.get(group) ?? 1));
            const opening = doors.find((door) => this.openings?.has(door)) ?? -1;
            weight.copy(this.colors[source]).multiplyScalar(passed);
            if (bounce) weight.multiply(this.#fillOf(this.data.areas[area], direct, bounce));
            if (source === 'sun' && this.openings) weight.multiply(this.openings.get(opening)?.sun ?? new Color(0));
            textures.write(first + 4 + this.open.length + i, [...weight, source === 'sky' ? sourceOf(opening) : 0]);
        });
    }

    /**
     * The even light that a room has from the strays in it. The engine draws a lamp's direct light.
     * @param {Look} room
     * @param {number} direct
     * @param {Triple} bounce
     */
    #fillOf(room, direct, bounce) {
        const sum = new Color(0);
        for (const [source, area] of this.#strays) {
            if (area !== room) continue;
            const ofFlux = new Color(...bounce).addScalar('panes' in source ? direct : 0);
            for (const [group, flux] of Object.entries(source.fluxes ?? {})) sum.add(new Color(...flux).multiply(ofFlux).multiplyScalar(this.groups.get(group) ?? 1));
        }
        return sum;
    }

    /**
     * Gives a lamp or a mover the light of the two nearest stops in its area. With none there, it fills that area.
     * @param {BakedLamp | BakedMover} source
     * @param {Vector3} point of the bake
     * @param {Vector3} [direction] of a spot or a mover
     */
    moveSource(source, point, direction) {
        const BEAM_LENGTH = 3;
        const here = this.areaAt(point);
        const nearness = source.stops.map(({ at, direction: aim, area }) => {
            const away = point.distanceTo(new Vector3(...at)) + BEAM_LENGTH * (direction?.distanceTo(new Vector3(...aim)) ?? 0);
            return this.data.areas[area] === here ? 1 / (away + 1e-6) : 0;
        });
        if (nearness.some((own) => own > 0)) this.#strays.delete(source);
        else this.#strays.set(source, here);
        const two = [...nearness.keys()].sort((a, b) => nearness[b] - nearness[a]).slice(0, 2);
        const sum = two.reduce((total, stop) => total + nearness[stop], 1e-20);
        this.#stopShares.set(source, nearness.map((own, stop) => (two.includes(stop) ? own / sum : 0)));
    }

    /**
     * The number that a tree of planes gives a point of the bake.
     * @param {number} link
     * @param {Vector3} point
     */
    follow(link, { x, y, z }) {
        const t = this.tables;
        while (link >= 0) {
            const at = 8 + 8 * link;
            link = t[t[at] * x + t[at + 1] * y + t[at + 2] * z + t[at + 3] > 0 ? at + 4 : at + 5];
        }
        return -1 - link;
    }

    /** @param {Vector3} point of the bake */
    areaAt(point) {
        const { areas, portals } = this.data;
        const place = this.follow(this.tables[4], point);
        const inDoorways = place - areas.length;
        return areas[inDoorways < 0 ? place : portals[inDoorways >> 1].areas[inDoorways & 1]];
    }
}
