// The lamps and the look, in an open yard at night. The floor's top is at y = 0, and the background is 1.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { assertMatches, patchAt, shootAll } from './checks.js';
import { block, GREY, lampAt, LUX_OF_WHITE, writeCubes } from './cubes.js';
import { exportLevel, PROGRAM, WORK } from './support.js';

/** @import { Engine, Picture, Point, Shot, Triple } from './shots.d.ts' */

const LOOK = { glare: 1, farDistance: 10, bloom: 0.5, tint: [1, 0.5, 0.25], afterglow: 0.15, transition: 0 };
const DUSK = { exposure: -2, transition: 0.6 };
const SIDE = 96;

/** @type {(x: number, z?: number) => Point} */
const onFloor = (x, z = 0) => ({ position: [x, 0.05, z], normal: [0, 1, 0] });
/** From the spot's axis to its rim, and under a lamp whose node has a mesh. */
export const LAMP_POINTS = [0, 0.5, 0.8, 1, 1.2].map((x) => onFloor(x)).concat(onFloor(20), onFloor(21));
/** At 0.5 and 0.8 of a lamp's range. */
const RANGE_POINTS = [onFloor(-20), onFloor(-17.5)];
/** @type {(point: Point) => Shot} */
export const litPatchAt = (point) => ({ ...patchAt(point), direct: true });

/** @param {string} engine */
export function exportYard(engine) {
    const intensity = LUX_OF_WHITE;
    const lights = [
        { type: 'spot', intensity, spot: { innerConeAngle: 0.2, outerConeAngle: 0.7 } },
        { type: 'point', intensity, range: 4 },
        { type: 'point', intensity },
    ];
    /** @type {(x: number, look: object) => Record<string, unknown>} */
    const boxAt = (x, look) => ({ name: `box ${x}`, translation: [x, 50, 0], extensions: { LT_scene_box: { box: [8, 8, 8], ...look } } });
    const glow = { emissiveFactor: [0.5, 0.5, 0.5], extensions: { KHR_materials_emissive_strength: { emissiveStrength: 6 } } };
    const nodes = [
        block([-24, -1, -4], [24, 0, 4]),
        lampAt(0, [0, 2.05, 0], { rotation: [-Math.SQRT1_2, 0, 0, Math.SQRT1_2] }),
        lampAt(1, [-20, 2.05, 0]),
        lampAt(2, [20, 2.05, 0], { mesh: 0, scale: [0.1, 0.1, 0.1] }),
        block([-1, 90, -1], [1, 92, 1], { mesh: 1, extras: { role: 'sky' } }),
        boxAt(0, LOOK),
        boxAt(10, {}),
        boxAt(20, DUSK),
    ];
    const scene = writeCubes('yard', {
        nodes,
        materials: [GREY, glow],
        extensions: { KHR_lights_punctual: { lights } },
        extensionsUsed: ['KHR_lights_punctual', 'KHR_materials_emissive_strength', 'LT_scene_box'],
    });
    return exportLevel(scene, engine, 'render.sunIntensity=0', 'render.skyIntensity=0.02', 'bake.cellSize=2');
}

/**
 * After 0.2 s a dark ball hides part of the sky; or the viewer then steps into a darker box.
 * @param {'afterglow' | 'transition'} effect
 * @param {number} fps
 * @param {number} told the seconds that the add-on is told a frame takes
 * @returns {Shot[]}
 */
function film(effect, fps, told = 1 / fps) {
    return Array.from({ length: 1.2 * fps }, (_, frame) => {
        const isLater = frame >= 0.2 * fps;
        const seconds = frame === 0 ? undefined : told;
        const shot = /** @type {Shot} */ ({ eye: [0, 50, 0], target: [0, 50, -1], size: SIDE, glows: true, hidesLevel: true, seconds });
        if (effect === 'transition') return { ...shot, ball: [0.2, 50, -0.8], viewer: [isLater ? 20 : 10, 50, 0] };
        return { ...shot, ball: [0, 50, isLater ? -0.6 : 5], viewer: shot.eye };
    });
}

/**
 * @param {string} name
 * @param {Picture[]} frames
 * @param {number} fps
 */
function encode(name, frames, fps) {
    const bytes = frames.map(({ pixels = '', exposure }) => {
        const linear = new Float32Array(new Uint8Array(Buffer.from(pixels, 'base64')).buffer);
        const exposed = linear.map((value) => Math.min(0.3 * value * 2 ** exposure, 1));
        return Uint8Array.from(exposed, (value) => Math.round(255 * (value < 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055)));
    });
    const file = join(WORK, `${name}.mkv`);
    const raw = ['-f', 'rawvideo', '-pix_fmt', 'rgb0', '-s', `${SIDE}x${SIDE}`, '-r', `${fps}`, '-i', '-'];
    execFileSync('ffmpeg', ['-v', 'error', '-y', ...raw, '-c:v', 'ffv1', file], { input: Buffer.concat(bytes) });
    return file;
}

/**
 * @param {string} effect
 * @param {Picture[]} slow at 15 fps
 * @param {Picture[]} fast at 30 fps
 * @returns {{findings: {kind: string}[], timing: {value: number}[]}}
 */
function judge(effect, slow, fast) {
    const captures = [encode('slow', slow, 15), encode('fast', fast, 30)].map((file) => `--capture=${file}`);
    const run = spawnSync(PROGRAM, ['validate', ...captures, `--effect=${effect}`, `--report=${join(WORK, 'timing')}`], { encoding: 'utf8' });
    assert(run.status === 0 || run.status === 1, run.stderr);
    return JSON.parse(readFileSync(join(WORK, 'timing/report.json'), 'utf8'));
}

/**
 * @param {Engine} engine
 * @param {import('node:test').TestContext} t
 */
export async function checkYard(engine, t) {
    const exported = exportYard(engine.name);
    /** @type {Shot} */
    const atBall = { eye: [0, 50, 0], target: [0, 50, -1], ball: [0, 50, -0.5], size: SIDE, hidesLevel: true };
    const seen = await shootAll(engine, exported, {
        lamps: LAMP_POINTS.map(litPatchAt),
        ranged: RANGE_POINTS.map(litPatchAt),
        sky: [{ eye: [0, 91, 3], target: [0, 91, 0] }],
        ball: [atBall, { ...atBall, glows: true }],
        afterglow15: film('afterglow', 15),
        afterglow30: film('afterglow', 30),
        afterglowByFrames: film('afterglow', 15, 1 / 30),
        transition15: film('transition', 15),
        transition30: film('transition', 30),
        transitionByFrames: film('transition', 15, 1 / 30),
    });

    await t.test("a spot's cone, and a lamp on a node with a mesh, show what probe says", (t) => {
        assertMatches(t, seen.lamps, exported.probe(LAMP_POINTS, { direct: true }));
    });
    await t.test("so does a lamp's range", (t) => {
        assertMatches(t, seen.ranged, exported.probe(RANGE_POINTS, { direct: true }));
    });
    await t.test('a sky keeps its emissive strength', (t) => assertMatches(t, seen.sky, [{ light: [3, 3, 3] }]));
    await t.test('the glare brightens the distant view alone, and the bloom adds its share of that', (t) => {
        const [plain, glowing] = seen.ball;
        const distant = (plain.mean[1] - plain.centre[1]) / (1 - plain.centre[1]);
        assert(distant > 0.3 && distant < 0.7 && plain.centre[1] < 0.02, 'the ball is dark, and hides about half the picture');
        const light = LOOK.tint.map((tint) => plain.mean[1] + distant * (2 ** LOOK.glare * (1 + LOOK.bloom * tint) - 1));
        assertMatches(t, [{ ...glowing, centre: glowing.mean }, glowing], [{ light: /** @type {Triple} */ (light) }, { light: plain.centre }]);
    });
    for (const [effect, seconds] of /** @type {const} */ ([['afterglow', LOOK.afterglow], ['transition', DUSK.transition]])) {
        await t.test(`the capture check finds the ${effect} as it was set, at 15 and 30 fps`, (t) => {
            const { findings, timing } = judge(effect, seen[`${effect}15`], seen[`${effect}30`]);
            t.diagnostic(`${timing.map(({ value }) => value.toFixed(3)).join(' and ')} s, for ${seconds} s`);
            assert.deepEqual(findings, []);
            assert(timing.length === 2 && timing.every(({ value }) => Math.abs(value / seconds - 1) < 0.15));
            const control = judge(effect, seen[`${effect}ByFrames`], seen[`${effect}30`]);
            assert.deepEqual(control.findings.map(({ kind }) => kind), [`${effect}-rate`]);
        });
    }
}
