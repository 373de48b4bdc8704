// An export for Godot, in each of its renderers and set-ups.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertMatches, checkEngine, patchAt, shootAll } from './checks.js';
import { block, wallsRound, writeCubes } from './cubes.js';
import { ask, godot, godotWith } from './godot.js';
import { checkLamps, exportLamps } from './lamp_checks.js';
import { exportLevel } from './support.js';
import { checkYard, exportYard, LAMP_POINTS, litPatchAt } from './yard_checks.js';

checkEngine(godotWith());
test('a yard in godot', (t) => checkYard(godotWith(), t));
test('a yard in the Compatibility renderer', (t) => checkYard(godotWith('--rendering-method', 'gl_compatibility'), t));

test('physical light units leave the light as it is', async (t) => {
    const exported = exportYard('godot');
    appendFileSync(join(exported.project, 'project.godot'), 'lights_and_shadows/use_physical_light_units=true\n');
    const seen = await shootAll(godotWith(), exported, { lit: LAMP_POINTS.map(litPatchAt), baked: LAMP_POINTS.map(patchAt) });
    assertMatches(t, seen.lit, exported.probe(LAMP_POINTS, { direct: true }));
    assertMatches(t, seen.baked, exported.probe(LAMP_POINTS));
});

test('lamps in godot', async (t) => {
    const exported = exportLamps('godot');
    for (const renderer of ['forward_plus', 'mobile', 'gl_compatibility'])
        await t.test(renderer, (t) => checkLamps(godotWith('--rendering-method', renderer), exported, t));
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
