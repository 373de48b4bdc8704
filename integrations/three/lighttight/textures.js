// The three textures that the shaders read. They hold a level's bake, and after it that of each moving room.
import { DataTexture, FloatType, RGBAFormat, UnsignedByteType } from 'three';

const WIDTH = 4096;
const STATE_WIDTH = 256;
/** As in lsao_textures.glsl and direct_light.glsl. */
export const MAX_OPENINGS = 4;
export const LAMP_TEXELS = 5;
export const TREE_TEXELS = 4;
const ROOM_TEXELS = 1 + 2 * MAX_OPENINGS;

/** @type {(texels: Float32Array | Uint8Array, width: number) => DataTexture} */
function textureOf(texels, width) {
    const texture = new DataTexture(texels, width, texels.length / (4 * width), RGBAFormat, texels instanceof Float32Array ? FloatType : UnsignedByteType);
    texture.needsUpdate = true;
    return texture;
}

export class Textures {
    /** @type {Map<import('./bake.js').Bake, number[]>} */
    #bases = new Map();
    #state;

    /** @param {import('./bake.js').Bake[]} bakes the level's first */
    constructor(bakes) {
        let end = [0, 0, 0];
        for (const bake of bakes) {
            this.#bases.set(bake, end);
            end = [end[0] + bake.tables.length / (4 * WIDTH), end[1] + bake.cells.length / (4 * WIDTH), end[2] + bake.stateSize];
        }
        const { data } = bakes[0];
        const tables = bakes.length === 1 ? bakes[0].tables : new Float32Array(4 * WIDTH * end[0]);
        const cells = bakes.length === 1 ? bakes[0].cells : new Uint8Array(4 * WIDTH * end[1]);
        for (const [bake, [tableRow, cellRow]] of this.#bases) {
            tables.set(bake.tables, 4 * WIDTH * tableRow);
            cells.set(bake.cells, 4 * WIDTH * cellRow);
        }
        /** The texels of the state that direct_light.glsl describes. */
        this.lists = tables[7] = end[2];
        this.firstTree = this.roomAt(bakes.length - 1);
        this.firstArea = this.firstTree + TREE_TEXELS * (data.movers?.length ?? 0);
        this.firstLamp = this.firstArea + data.areas.length;
        this.#state = new Float32Array(4 * STATE_WIDTH * Math.ceil((this.firstLamp + LAMP_TEXELS * (data.lamps?.length ?? 0)) / STATE_WIDTH));
        this.uniforms = {
            lsaoTables: { value: textureOf(tables, WIDTH) },
            lsaoColors: { value: textureOf(cells, WIDTH) },
            lsaoState: { value: textureOf(this.#state, STATE_WIDTH) },
        };
        // Each tree of panes leads to the one before it.
        let next = 0;
        data.movers?.forEach(({ panes }, i) => {
            if (panes[1] === panes[0]) return;
            this.write(this.firstTree + TREE_TEXELS * i, [0, ...panes, next]);
            next = this.firstTree + TREE_TEXELS * i;
        });
        this.write(this.lists, [bakes.length - 1, ...(data.panes ?? [0, 0]), next]);
    }

    /**
     * Its first row of the tables, its first row of the colours, and its first texel of the state.
     * @param {import('./bake.js').Bake} bake
     */
    baseOf(bake) {
        return this.#bases.get(bake) ?? [0, 0, 0];
    }

    /**
     * The first of a moving room's texels in the state.
     * @param {number} index
     */
    roomAt(index) {
        return this.lists + 2 + ROOM_TEXELS * index;
    }

    /**
     * @param {number} texel of the state
     * @param {number[]} values four to a texel
     */
    write(texel, values) {
        this.#state.set(values, 4 * texel);
        this.uniforms.lsaoState.value.needsUpdate = true;
    }

    dispose() {
        for (const { value } of Object.values(this.uniforms)) value.dispose();
    }
}
