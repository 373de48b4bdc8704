// An export for Godot, in each of its renderers and set-ups.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertMatches, checkEngine, patchAt, shootAll, worstError } from './checks.js';
import { block, lampAt, LUX_OF_WHITE, wallsRound, writeCubes } from './cubes.js';
import { ask, godot, godotWith } from './godot.js';
import { exportLevel } from './support.js';
import { checkYard, exportYard, LAMP_POINTS, litPatchAt } from './yard_checks.js';

/** @import { Point } from './shots.d.ts' */

checkEngine(godotWith());
test('a yard in godot', (t) => checkYard(godotWith(), t));

test('physical light units leave the light as it is', async (t) => {
    const exported = exportYard('godot');
    appendFileSync(join(exported.project, 'project.godot'), 'lights_and_shadows/use_physical_light_units=true\n');
    const seen = await shootAll(godotWith(), exported, { lit: LAMP_POINTS.map(litPatchAt), baked: LAMP_POINTS.map(patchAt) });
    assertMatches(t, seen.lit, exported.probe(LAMP_POINTS, { direct: true }));
    assertMatches(t, seen.baked, exported.probe(LAMP_POINTS));
});

test('a room with 16 lamps in the Compatibility renderer', async (t) => {
    const lamps = Array.from({ length: 16 }, (_, i) => lampAt(0, [1 + 2 * (i % 4), 2.5, 1 + 2 * (i >> 2)]));
    const extensions = { KHR_lights_punctual: { lights: [{ type: 'point', intensity: 0.2 * LUX_OF_WHITE }] } };
    const nodes = [...wallsRound([0, 0, 0], [8, 3, 8]), ...lamps];
    const exported = exportLevel(writeCubes('sixteen', { nodes, extensions, extensionsUsed: ['KHR_lights_punctual'] }), 'godot', 'bake.cellSize=1');
    /** @type {Point[]} */
    const points = [[4, 4], [1, 1], [6, 3]].map(([x, z]) => ({ position: [x, 0.1, z], normal: [0, 1, 0] }));
    const seen = await shootAll(godotWith('--rendering-method', 'gl_compatibility'), exported, { baked: points.map(patchAt), lit: points.map(litPatchAt) });
    assertMatches(t, seen.baked, exported.probe(points));
    const error = worstError(seen.lit, exported.probe(points, { direct: true }));
    t.diagnostic(`with the lamps, at worst ${(100 * error).toFixed(0)}% off`);
    assert(error < 0.4);
});

test('a copy keeps its collisions and is merged, whether Godot has imported it or not', async () => {
    const props = [0, 1, 2, 3, 4].map((i) => block([0.2 + 0.5 * i, 0, 3], [0.5 + 0.5 * i, 0.3, 3.3]));
    const bodies = [block([0, -1, 0], [4, 0, 4], { name: 'Floor-colonly' }), block([1, 1, 1], [2, 2, 2], { name: 'Crate-rigid' })];
    const { project, level } = exportLevel(writeCubes('bodies', { nodes: [...wallsRound([0, 0, 0], [4, 3, 4]), ...props, ...bodies] }), 'godot', 'bake.cellSize=2');
    for (const isImported of [false, true]) {
        if (isImported) await godot(project, '--headless', '--import');
        const [apart, merged] = await ask(project, 'godot/bodies.gd', null, ['--headless', '--fixed-fps', '60'], [`res://${level}`]);
        assert.deepEqual([merged.fixed, merged.heights.length], [1, 1]);
        assert(Math.abs(merged.heights[0] - 0.5) < 0.05, `the crate has come to ${merged.heights}`);
        assert(merged.surfaces <= 4 && apart.surfaces > 12, `${merged.surfaces} draws, from ${apart.surfaces}`);
    }
});
