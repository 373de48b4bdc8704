// More lamps than an engine has room for, panes, ranges, a fitting, a lamp that moves with a pane and a skinned, glowing cube, and one that only the side file has.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { assertMatches, patchAt, shootAll, worstError } from './checks.js';
import { block, GREY, lampAt, LUX_OF_WHITE, wallsRound, writeCubes } from './cubes.js';
import { exportLevel, WORK } from './support.js';
import { litPatchAt } from './yard_checks.js';

/** @import { Engine, Point, Triple } from './shots.d.ts' */

const RED_GLASS = {
    pbrMetallicRoughness: { baseColorFactor: [0.9, 0.2, 0.1, 1], metallicFactor: 0 },
    extensions: { KHR_materials_transmission: { transmissionFactor: 1 } },
};
const GLOWING = { ...GREY, emissiveFactor: [1, 0.8, 0.6] };
/** @type {Triple} */
const END_OF_WAY = [38.2, 2, 2];
/** This far along x from the two rooms in which that way starts, there are two more like them. */
const ASTRAY = 20;

/** @type {(x: number, z: number, y?: number) => Point} */
const facingUp = (x, z, y = 0.1) => ({ position: [x, y, z], normal: [0, 1, 0] });
const POINTS = {
    hall: [facingUp(4, 4), facingUp(1, 1), facingUp(6, 3)],
    underTable: [facingUp(6, 6)],
    // Under the pane and over it, in the sun and then under a lamp; and beside a lamp that is under a pane.
    panes: [facingUp(-6, 2), facingUp(-6, 2, 1.5), facingUp(13, 2), facingUp(13, 2, 1.5), facingUp(21.5, 2)],
    // At 0.5, 0.8, 0.9 and 1.06 of the range.
    ranged: [0, 1.87, 2.24, 2.8].map((x) => facingUp(43 + x, 2, 0.5)),
    fitting: [facingUp(26, 2)],
};
/** @type {Point[]} They face away from the lamp that moves, in the room that it leaves and the one that it comes to. */
const BOUNCED = [32, 37].map((x) => ({ position: [x, 1, 2], normal: [0, -1, 0] }));
/** Likewise for the glowing cube that it carries through two other rooms, and under the start and the end of its pane's way. */
const CARRIED = { glow: [32, 37].map((x) => facingUp(x, 6.5)), pane: [31, END_OF_WAY[0]].map((x) => facingUp(x - 18, 7)) };

/**
 * Sealed rooms in a row along x, and a pane in the sun before them.
 * @param {string} engine
 */
export function exportLamps(engine) {
    const lights = [0.1, 1, 1, 1].map((part, i) => ({ type: 'point', intensity: part * LUX_OF_WHITE, ...(i === 2 && { range: 3 }) }));
    /** @type {(from: number, to: number) => ReturnType<typeof wallsRound>} */
    const room = (from, to) => wallsRound([from, 0, 0], [to, 3, 4]);
    /** @type {(x: number, y: number) => ReturnType<typeof block>} */
    const pane = (x, y) => block([x - 1, y, 1], [x + 1, y + 0.02, 3], { mesh: 1 });
    const nodes = [
        lampAt(3, [31, 2, 2], { name: 'carried', children: [1] }),
        block([-19, -1, 4], [-17, -0.98, 6], { mesh: 1 }),
        { name: 'bone', translation: [31, 2, 2], children: [3] },
        { translation: [0, 0, 4.5], scale: [0.6, 0.6, 0.6] },
        { mesh: 3, skin: 0 },
        ...[30, 35, 30 + ASTRAY].flatMap((x) => wallsRound([x, 0, 5], [x + 4, 3, 8])),
        ...wallsRound([0, 0, 0], [8, 3, 8]),
        ...Array.from({ length: 16 }, (_, i) => lampAt(0, [1 + 2 * (i % 4), 2.5, 1 + 2 * (i >> 2)])),
        block([4.8, 0.6, 4.8], [7.2, 0.65, 7.2]),
        block([-9, -0.2, 0], [-3, 0, 4]),
        ...[pane(-6, 1), ...room(11, 15), pane(13, 1), lampAt(1, [13, 2.5, 2])],
        ...[...room(19, 23), pane(21, 2)],
        ...[...room(24, 28), lampAt(1, [26, 2, 2]), block([25.9, 1.9, 1.9], [26.1, 2.1, 2.1], { mesh: 2 })],
        ...[...room(30, 34), ...room(35, 39), ...room(30 + ASTRAY, 34 + ASTRAY)],
        ...[...room(41, 47), lampAt(2, [43, 2, 2])],
    ];
    const extensionsUsed = ['KHR_lights_punctual', 'KHR_materials_transmission'];
    const parts = { nodes, skins: [{ joints: [3, 2] }], materials: [GREY, RED_GLASS, { ...GREY, doubleSided: true }, GLOWING], extensions: { KHR_lights_punctual: { lights } }, extensionsUsed };
    const scene = writeCubes('lamps', parts, { nodes: [0, 2], from: [31, 2, 2], to: END_OF_WAY });
    const lamps = { added: { type: 'spot', position: [21, 1.5, 2], direction: [0.3, -1, 0], color: [0.5, 1, 1], intensity: LUX_OF_WHITE } };
    writeFileSync(join(WORK, 'lamps.lighttight.json'), JSON.stringify({ lamps }));
    return { scene, ...exportLevel(scene, engine, 'bake.cellSize=1', 'render.areaLooks=false', 'render.sunElevation=80', 'render.sunIntensity=0.5') };
}

/**
 * @param {Engine} engine
 * @param {ReturnType<typeof exportLamps>} exported
 * @param {import('node:test').TestContext} t
 */
export async function checkLamps(engine, exported, t) {
    const { hall, underTable, panes, ranged, fitting } = POINTS;
    /** @type {Point[]} */
    const astray = [BOUNCED[0], CARRIED.glow[0]].map(({ position: [x, y, z], normal }) => ({ position: [x + ASTRAY, y, z], normal }));
    const seen = await shootAll(engine, exported, {
        hall: hall.map(litPatchAt),
        underTable: underTable.map(litPatchAt),
        panes: panes.map(litPatchAt),
        ranged: ranged.map(litPatchAt),
        fitting: fitting.map(litPatchAt),
        before: BOUNCED.map(patchAt),
        glowBefore: CARRIED.glow.map(patchAt),
        paneBefore: CARRIED.pane.map(litPatchAt),
        unvisited: astray.map(patchAt),
        after: BOUNCED.map((point) => ({ ...patchAt(point), carried: END_OF_WAY })),
        glowAfter: CARRIED.glow.map(patchAt),
        paneAfter: CARRIED.pane.map(litPatchAt),
        astray: astray.map((point) => ({ ...patchAt(point), carried: /** @type {Triple} */ ([31 + ASTRAY, 2, 2]) })),
        left: [BOUNCED[1], CARRIED.glow[1]].map(patchAt),
    });
    const all = exported.probe(Object.values(POINTS).flat(), { direct: true });
    const truths = Object.fromEntries(Object.entries(POINTS).map(([name, points]) => [name, all.splice(0, points.length)]));

    await t.test('16 lamps in one room all shine, and a table shades them', (t) => {
        assertMatches(t, seen.hall, truths.hall);
        assert(seen.underTable[0].centre[1] < 1.3 * truths.underTable[0].light[1], `${seen.underTable[0].centre} is not ${truths.underTable[0].light}`);
        const [underIt, beside] = exported.probe([underTable[0], hall[0]]).map(({ light }) => light[1]);
        assert(truths.underTable[0].light[1] < 1.01 * underIt && truths.hall[0].light[1] > 1.6 * beside, 'the control: it has none of the direct light');
    });
    await t.test("a pane tints the sun and a lamp, but not what is before it, and the side file's lamp shines", (t) => {
        assertMatches(t, seen.panes, truths.panes);
        const [red, green] = truths.panes[2].light;
        assert(red > 1.5 * green, `the control: the patch is red, but is ${red} and ${green}`);
    });
    await t.test("a lamp's range ends as glTF says", (t) => assertMatches(t, seen.ranged, truths.ranged));
    await t.test('a lamp in a flame lights its room', (t) => {
        assertMatches(t, seen.fitting, truths.fitting);
        assert(worstError(seen.fitting, exported.probe(fitting)) > 1, 'the control: most of that is direct light');
    });
    const [first, last] = [0, 0.999].map((time) => exported.probe([...BOUNCED, ...CARRIED.glow, ...CARRIED.pane], { direct: true, time }));
    await t.test("a lamp's bounce goes with it into another room", (t) => {
        assert(first[0].light[1] > 0.01 && last[1].light[1] > 0.01);
        assertMatches(t, [...seen.before, ...seen.after], [...first.slice(0, 2), ...last.slice(0, 2)]);
    });
    await t.test('so does the light of an emissive surface', (t) => {
        assert(first[2].light[1] > 0.01 && last[3].light[1] > 0.01);
        assertMatches(t, [...seen.glowBefore, ...seen.glowAfter], [...first.slice(2, 4), ...last.slice(2, 4)]);
    });
    await t.test('both light a room in which they have no stop', (t) => {
        // That light is even, and the true one is not.
        const MAX_STOPS = 0.6;
        const stops = [first[0], first[2]].flatMap(({ light }, i) => light.map((truth, c) => Math.log2(seen.astray[i].centre[c] / truth)));
        t.diagnostic(`off by ${stops.map((off) => off.toFixed(2))} stops`);
        assert(stops.every((off) => Math.abs(off) < MAX_STOPS));
        for (const { centre } of [...seen.unvisited, ...seen.left]) assert(centre[1] < 1e-3, 'the control: a room that they are not in is dark');
    });
    await t.test('a pane that moves takes its patch along', (t) => {
        assert(first[4].light[1] < 0.7 * last[4].light[1] && last[5].light[1] < 0.7 * first[5].light[1], 'the control: it dims the green');
        assertMatches(t, [...seen.paneBefore, ...seen.paneAfter], [...first.slice(4), ...last.slice(4)]);
    });
}
