// What must hold in every engine. Each level is exported and shot once, and the tests then read the pictures.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { block, writeCubes } from './cubes.js';
import { checkLampGroups } from './lamp_groups.js';
import { exportLevel, SOURCE, WORK } from './support.js';

/** @import { Engine, Picture, Point, Shot, Triple } from './shots.d.ts' */

/** What an engine may differ by from `probe`. */
const TOLERANCE = 0.05;
/** Less light than this counts as black, as in the comparisons with Cycles. */
const BLACK = 1e-5;

/** @type {(a: Triple, b: Triple, times: number) => Triple} */
export const step = (a, b, times) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @type {(point: Point) => Shot} */
export const closeTo = ({ position, normal }) => ({ eye: step(position, normal, 0.005), target: position });
/** @type {(point: Point) => Shot} */
export const patchAt = (point) => ({ ...closeTo(point), patch: point, hidesLevel: true });
/** @type {(file: string) => Point[]} */
const pointsIn = (file) => JSON.parse(readFileSync(file, 'utf8')).probes.map((/** @type {Point} */ p) => ({ position: p.position, normal: p.normal }));

/**
 * The greatest relative difference in any channel.
 * @param {{centre: Triple}[]} pictures
 * @param {{light: Triple}[]} truths
 * @param {number} albedo
 */
export function worstError(pictures, truths, albedo = 1) {
    assert(pictures.length > 0 && pictures.length === truths.length);
    return Math.max(...truths.flatMap(({ light }, i) => light.map((truth, c) => Math.abs(pictures[i].centre[c] / albedo - truth) / Math.max(truth, BLACK))));
}

/**
 * @param {import('node:test').TestContext} t
 * @param {{centre: Triple}[]} pictures
 * @param {{light: Triple}[]} truths
 * @param {number} albedo
 */
export function assertMatches(t, pictures, truths, albedo = 1) {
    t.diagnostic(`at worst ${(100 * worstError(pictures, truths, albedo)).toFixed(1)}% off, at ${truths.length} points`);
    truths.forEach((truth, i) =>
        assert(worstError([pictures[i]], [truth], albedo) < TOLERANCE, `point ${i} shows ${pictures[i].centre}, and not ${albedo} of ${truth.light}`),
    );
}

/**
 * Takes several lists of shots in one run of the engine.
 * @template {string} Name
 * @param {Engine} engine
 * @param {{project: string, level: string}} exported
 * @param {Record<Name, Shot[]>} lists
 */
export async function shootAll(engine, { project, level }, lists) {
    const pictures = await engine.shoot(project, level, /** @type {Shot[][]} */ (Object.values(lists)).flat());
    const named = Object.entries(lists).map(([name, shots]) => [name, pictures.splice(0, /** @type {Shot[]} */ (shots).length)]);
    return /** @type {Record<Name, Picture[]>} */ (Object.fromEntries(named));
}

/**
 * Three rooms in a row along x, 4 m each, with a window at x = 0 and doors at x = 4 and x = 8. The second is shut at first.
 * @param {Engine} engine
 * @param {import('node:test').TestContext} t
 */
async function checkThreeRooms(engine, t) {
    const scene = join(WORK, 'three-rooms.gltf');
    copyFileSync(join(SOURCE, 'tests/fixtures/cases/three-rooms.gltf'), scene);
    const volumes = [
        { name: 'house', translation: [6, 1.4, 2], LT_scene_box: { box: [12, 3, 4], exposure: 4, transition: 0.5 } },
        { name: 'far room', translation: [10, 1.4, 2], LT_scene_box: { box: [4, 3, 4], exposure: 8, transition: 2 } },
    ];
    const nodes = {
        wall_z_0_0: { LT_object: { visArea: 'room_2_0' } },
        gap_wall_x_1_0: { LT_portal: { door: true } },
        gap_wall_x_2_0: { LT_portal: { door: true, open: false } },
    };
    writeFileSync(join(WORK, 'three-rooms.lighttight.json'), JSON.stringify({ version: 1, nodes, volumes }));
    const exported = exportLevel(scene, engine.name, 'bake.cellSize=0.5');
    await t.test('the project opens with no error', () => engine.open(exported.project));

    // The first four of each room's six lie on its floor, its ceiling and its walls. Then the floor through a doorway.
    const probes = pointsIn(join(SOURCE, 'tests/fixtures/cases/three-rooms.json'));
    /** @type {Point[]} */
    const threshold = [3.7, 3.85, 3.95, 4.05, 4.15, 4.3].map((x) => ({ position: [x, 0, 2], normal: [0, 1, 0] }));
    const surfaces = [...probes.slice(0, 18).filter((_, i) => i % 6 < 4), ...threshold];
    /** @type {Point[]} */
    const outside = [[-0.2, 1, 0.5], [6, 3.1, 2], [6, 12, 2], [200, 5, 0]].map(([x, y, z]) => ({ position: [x, y, z], normal: [-0.6, 0.8, 0] }));
    const points = [...probes, ...threshold, ...outside];
    /** @type {Point} */
    const onForcedWall = { position: [2, 1.4, 0.1], normal: [0, 0, 1] };
    /** @type {(x: number, seconds?: number) => Shot} */
    const standAt = (x, seconds) => ({ eye: [x, 1.5, 2], target: [x, 1.5, 0], hidesLevel: true, seconds });
    /** @type {(fps: number) => Shot[]} */
    const enterFarRoom = (fps) => [standAt(6), ...Array.from({ length: fps }, () => standAt(9, 1 / fps))];
    /** @type {(first: number, second: number) => Record<string, number>} */
    const doorsAt = (first, second) => ({ gap_wall_x_1_0: first, gap_wall_x_2_0: second });
    const states = { open: doorsAt(1, 1), ajar: doorsAt(0.3, 0.6), firstShut: doorsAt(0, 1) };
    const inRooms = [...probes.slice(0, 18), ...threshold];
    /** @type {(doors: Record<string, number>) => Shot[]} */
    const patchesWith = (doors) => inRooms.map((point) => ({ ...patchAt(point), doors }));
    const seen = await shootAll(engine, exported, {
        patches: points.map(patchAt),
        surfaces: surfaces.map(closeTo),
        forced: [closeTo(onForcedWall), patchAt(onForcedWall)],
        boxes: [standAt(-3), standAt(2), standAt(10), standAt(7.9, 10), standAt(7.7, 10), standAt(7.9, 10)],
        slowly: enterFarRoom(2),
        quickly: enterFarRoom(10),
        open: patchesWith(states.open),
        ajar: patchesWith(states.ajar),
        firstShut: patchesWith(states.firstShut),
    });

    await t.test('moving patches show what probe says, in the rooms, a doorway and the open', (t) => {
        const truths = exported.probe(points);
        assertMatches(t, seen.patches, truths);
        assert.deepEqual(seen.patches.map(({ area }) => area), truths.map(({ area }) => area));
        assert(worstError(seen.patches.slice(0, 6), truths.slice(6, 12)) > 1, "the control: the next room's light does not pass");
    });
    await t.test('so do the static surfaces, among them a floor that runs through all three rooms', (t) => {
        // Their grey of 0.5 also reflects about 4% of the light, as any non-metal does.
        assertMatches(t, seen.surfaces, exported.probe(surfaces), 0.52);
    });
    await t.test('a static surface keeps the area that it carries, even one that it is not in', () => {
        assert.equal(seen.forced[0].centre[1], 0);
        assert(seen.forced[1].centre[1] > 0.001, 'the control: a moving patch there is lit');
    });
    await t.test('doors can be set, and light that passes two of them goes when either shuts', (t) => {
        for (const name of /** @type {const} */ (['open', 'firstShut']))
            assertMatches(t, seen[name], exported.probe(inRooms, { doors: states[name] }));
        const inDoorway = seen.ajar.splice(-threshold.length);
        assertMatches(t, inDoorway, exported.probe(threshold, { doors: states.ajar }));
        // For doors ajar, probe rounds its cells to 8 bits again, by up to 6% in the far room. But away from a doorway
        // light is linear in each door, so there the truth is a mix of the states in which each is open or shut.
        const shares = [[0, 0, 0.7 * 0.4], [1, 0, 0.3 * 0.4], [0, 1, 0.7 * 0.6], [1, 1, 0.3 * 0.6]];
        const mixed = seen.ajar.map(() => ({ light: /** @type {Triple} */ ([0, 0, 0]) }));
        for (const [first, second, share] of shares) {
            const truths = exported.probe(inRooms, { doors: doorsAt(first, second) });
            mixed.forEach((sum, i) => (sum.light = step(sum.light, truths[i].light, share)));
        }
        assertMatches(t, seen.ajar, mixed);
        const farFloor = 12;
        assert.deepEqual([seen.patches[farFloor].centre[1], seen.firstShut[farFloor].centre[1]], [0, 0]);
        assert(seen.open[farFloor].centre[1] > 10 * BLACK, 'the control: with both open it is lit');
    });
    await t.test('the exposure follows the scene boxes, of which the smaller wins, and keeps one just past its edge', () => {
        assert.deepEqual(seen.boxes.map(({ exposure }) => Math.round(100 * exposure) / 100), [0, 4, 8, 8, 4, 4]);
    });
    await t.test('a blend takes the same time at any frame rate', () => {
        for (const frames of [seen.slowly, seen.quickly]) assert(Math.abs(frames[frames.length - 1].exposure - 6) < 0.001);
    });
}

/**
 * An engine blurs the edge of a shadow, and probe does not. These points have much the same light 5 cm away.
 * @param {ReturnType<typeof exportLevel>} exported
 * @param {Point[]} points
 */
function clearOfShadowEdges(exported, points) {
    /** @type {Triple[]} */
    const offsets = [[0, 0, 0], [1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
    const near = points.flatMap(({ position, normal }) => offsets.map((offset) => ({ position: step(position, offset, 0.05), normal })));
    const reds = exported.probe(near, { direct: true }).map(({ light }) => light[0]);
    return points.filter(() => {
        const [own, ...others] = reds.splice(0, offsets.length);
        return others.every((red) => Math.abs(red - own) <= 2 * TOLERANCE * own);
    });
}

/**
 * The vault, from x 24 to 32 and z 12 to 20, is sealed. The yard is outside, and the entrance's doorway at x = 0, z = 4.
 * @param {Engine} engine
 * @param {import('node:test').TestContext} t
 * @param {string} corpus
 */
async function checkKitLevel(engine, t, corpus) {
    const exported = exportLevel(join(corpus, 'scenes/kit-level.glb'), engine.name, 'bake.cellSize=1');
    // Points that a visitor sees, a hand's breadth before their surfaces.
    const walked = pointsIn(join(corpus, 'walks/kit-level.json')).map(({ position, normal }) => ({ position: step(position, normal, 0.1), normal }));
    const points = walked.filter((_, i) => i % 4 === 0);
    const litPoints = clearOfShadowEdges(exported, [...points, ...walked.filter((_, i) => i % 4 === 2)]).slice(0, 50);
    /** @type {Point} */
    const overVault = { position: [28, 4.3, 16], normal: [0, 1, 0] };
    /** @type {(ball: Triple) => Shot} */
    const carry = (ball) => ({ ball, eye: step(ball, [0, 1, 0], 0.35), target: ball, span: 0.4, size: 24, hidesLevel: true });
    /** @type {(from: Triple, along: Triple, count: number) => Shot[]} */
    const walk = (from, along, count) => Array.from({ length: count }, (_, i) => carry(step(from, along, i)));
    const seen = await shootAll(engine, exported, {
        baked: points.map(patchAt),
        throughDoorway: walk([-1, 1.2, 4], [0.05, 0, 0], 61),
        intoVault: walk([33, 1.5, 16], [-0.05, 0, 0], 41),
        lit: litPoints.map((point) => ({ ...patchAt(point), direct: true })),
        overVault: [{ ...patchAt(overVault), direct: true }],
        roof: [{ eye: [28, 8, 16], target: [28, 4, 16], span: 4, size: 16, direct: true }],
        inVault: [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0.01, 1, 0], [0.01, -1, 0]].map(([x, y, z]) => ({
            eye: [28, 2, 16],
            target: [28 + x, 2 + y, 16 + z],
            size: 96,
            direct: true,
        })),
    });

    await t.test('the vault is black, with its roof in full daylight', (t) => {
        assert.equal(Math.max(...seen.inVault.map(({ peak }) => peak)), 0);
        const [daylight] = exported.probe([overVault], { direct: true });
        assert(daylight.light[1] > 1.4, 'the control: the sun and all the sky shine there');
        assertMatches(t, seen.overVault, [daylight]);
        assert(seen.roof[0].mean[1] > 0.2 * daylight.light[1], `the roof shows only ${seen.roof[0].mean}`);
    });
    await t.test('white patches at 50 points show the baked light that probe gives', (t) => {
        assert.equal(points.length, 50);
        assertMatches(t, seen.baked, exported.probe(points));
    });
    await t.test("and all of its light, with the engine's sun and lamps", (t) => {
        assert.equal(litPoints.length, 50);
        t.diagnostic(`${points.filter((point) => !litPoints.includes(point)).length} points at shadows' edges gave way to others`);
        const truths = exported.probe(litPoints, { direct: true });
        assertMatches(t, seen.lit, truths);
        assert(worstError(seen.lit, exported.probe(litPoints)) > 0.5, 'the control: the lamps matter');
    });
    await t.test('a ball darkens with no pop, through a doorway and from the yard into the vault', (t) => {
        // It is seen 40 cm wide and moves 5 cm a step, so even a wall's edge changes only an eighth of it, and a pixel.
        for (const pictures of [seen.throughDoorway, seen.intoVault]) {
            const light = pictures.map(({ mean }) => mean[1] / pictures[0].mean[1]);
            const jump = Math.max(...light.slice(1).map((value, i) => Math.abs(value - light[i])));
            t.diagnostic(`from 1 to ${light[light.length - 1].toFixed(3)}, by at most ${jump.toFixed(3)} a step`);
            assert(jump < 1 / 8 + 1 / 24 && light[light.length - 1] < 0.2, light.join());
        }
        assert.equal(seen.intoVault[seen.intoVault.length - 1].peak, 0);
    });
}

/**
 * A cabin of 2 m, whose middle starts at the origin and moves 20 m along x. From 13 m on it is under a canopy.
 * @param {string} name
 * @param {boolean} isSealed
 */
function writeCabin(name, isSealed) {
    const slabs = [0, 1, 2].flatMap((axis) =>
        [-1.05, 1.05].map((side) => ({
            mesh: 0,
            translation: [0, 1, 2].map((i) => (i === axis ? side : 0)),
            // Half a roof leaves a hatch on each side.
            scale: [0, 1, 2].map((i) => (i === axis ? 0.1 : i === 0 && axis === 1 && side > 0 && !isSealed ? 1 : 2.2)),
        })),
    );
    const [ground, canopy] = [block([-5, -2.5, -5], [25, -1.5, 5]), block([13, 1.2, -1.5], [25, 1.3, 1.5])];
    const nodes = [...slabs, { name: 'cabin', children: slabs.map((_, i) => i) }, ground, canopy];
    return writeCubes(name, { nodes }, { nodes: [slabs.length], from: [0, 0, 0], to: [20, 0, 0] });
}

/**
 * @param {Engine} engine
 * @param {import('node:test').TestContext} t
 */
async function checkMovingRoom(engine, t) {
    /** @type {(x: number) => Shot} */
    const floorAt = (x) => ({ room: [x, 0, 0], eye: [x, -0.98, 0], target: [x, -1, 0] });
    /** @type {(x: number) => Shot} */
    const fromOutside = (x) => ({ room: [x, 0, 0], eye: [x, 0, 3], target: [x, 0, 0] });
    const lists = { inside: [0, 13].map(floorAt), outside: [fromOutside(13)] };
    const sealed = await shootAll(engine, exportLevel(writeCabin('sealed-cabin', true), engine.name, 'render.sunIntensity=0'), lists);
    const exported = exportLevel(writeCabin('open-cabin', false), engine.name, 'render.sunElevation=90');
    const open = await shootAll(engine, exported, lists);

    await t.test('a sealed one is black inside wherever it is, and lit outside', () => {
        assert.deepEqual(sealed.inside.map(({ centre, area }) => [centre[1], area]), [[0, 'cabin'], [0, 'cabin']]);
        assert(sealed.outside[0].centre[1] > 0.1);
    });
    await t.test('one with two hatches shows what probe says, with the sun on both and on one', (t) => {
        const truths = [0, 13].flatMap((x) => exported.probe([{ position: [x, -1, 0], normal: [0, 1, 0] }], { direct: true, time: x / 20 }));
        assert(truths[1].light[1] > 0.01 && truths[1].light[1] < 0.8 * truths[0].light[1], 'the control: the canopy shades one hatch');
        assertMatches(t, open.inside, truths, 0.52);
    });
}

/** @param {Engine} engine */
export function checkEngine(engine) {
    const corpus = process.env.LIGHTTIGHT_CORPUS ?? '';
    const skip = !existsSync(join(corpus, 'scenes/kit-level.glb')) && 'LIGHTTIGHT_CORPUS does not name the folder with that level';
    test(`three rooms in ${engine.name}`, (t) => checkThreeRooms(engine, t));
    test(`a moving room in ${engine.name}`, (t) => checkMovingRoom(engine, t));
    test(`lamp groups in ${engine.name}`, (t) => checkLampGroups(engine, t));
    test(`kit-level.glb in ${engine.name}`, { skip }, (t) => checkKitLevel(engine, t, corpus));
}
