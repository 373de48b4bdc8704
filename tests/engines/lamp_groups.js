// Groups of lamps and emissive materials, switched and dimmed in an engine.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { exportLevel, SOURCE, WORK } from './support.js';

/** @import { Engine, Point, Shot } from './shots.d.ts' */

/** What an engine may differ by from `probe`. */
const TOLERANCE = 0.05;

/** Three rooms in a row with no daylight. The side file adds two lamps to the first, and all its surfaces glow a little. */
function writeScene() {
    const gltf = JSON.parse(readFileSync(join(SOURCE, 'tests/fixtures/cases/three-rooms.gltf'), 'utf8'));
    for (const material of gltf.materials) Object.assign(material, { emissiveFactor: [0, 0.05, 0], extras: { group: 'moss' } });
    const lamps = {
        torch: { type: 'point', position: [1, 2, 2], color: [1, 0.1, 0], intensity: 2000, group: 'torches' },
        spot: { type: 'spot', position: [2, 2.5, 2], direction: [0, -1, 0], color: [0, 0, 1], intensity: 3000 },
    };
    writeFileSync(join(WORK, 'groups.lighttight.json'), JSON.stringify({ lamps, lampGroups: { torches: 0.5 } }));
    writeFileSync(join(WORK, 'groups.gltf'), JSON.stringify(gltf));
    return join(WORK, 'groups.gltf');
}

/**
 * @param {Engine} engine
 * @param {import('node:test').TestContext} t
 */
export async function checkLampGroups(engine, t) {
    const exported = exportLevel(writeScene(), engine.name, 'bake.cellSize=1', 'render.sunIntensity=0', 'render.skyIntensity=0');
    /** @type {Point} */
    const point = { position: [2, 0.3, 2], normal: [0, 1, 0] };
    /** @type {Record<string, number>[]} */
    const states = [{}, { torches: 2, lamps: 0, moss: 0.25 }, { torches: 0, lamps: 0, moss: 0 }];
    /** @type {Shot[]} */
    const shots = states.flatMap((lamps) => [
        { eye: [2, 0.305, 2], target: point.position, patch: point, hidesLevel: true, direct: true, lamps },
        { eye: [2, 1.4, 2], target: [2, 0, 2.1], size: 8, direct: true },
    ]);
    const pictures = await engine.shoot(exported.project, exported.level, shots);

    await t.test('a patch shows what probe says, as the groups are at first and once they are dimmed', () => {
        for (const state of [0, 1]) {
            const [{ light }] = exported.probe([point], { direct: true, lamps: states[state] });
            const { centre } = pictures[2 * state];
            light.forEach((truth, c) => assert(Math.abs(centre[c] - truth) <= TOLERANCE * truth, `it shows ${centre}, and not ${light}`));
        }
    });
    await t.test('with all of them off the room is black, its glowing walls too', () => {
        assert.deepEqual([pictures[4].peak, pictures[5].peak], [0, 0]);
        assert(pictures[1].mean.every((channel) => channel > 0.04), 'the control: each of them shows at first');
    });
}
