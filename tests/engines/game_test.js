// A small game that is built, checked and baked in Godot's editor, and then played from its pack in each renderer.
// With LIGHTTIGHT_PICTURES naming a folder, it leaves pictures of both there.
import assert from 'node:assert/strict';
import { copyFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertMatches, worstError } from './checks.js';
import { ask, godot } from './godot.js';
import { exportLevel, lighttight, PROGRAM, SOURCE, WORK } from './support.js';

/** @import { Point, Triple } from './shots.d.ts' */

const GAME = join(WORK, 'game');
const LEVEL = join(GAME, 'game.lighttight/level.glb');
const SETTINGS = { 'bake.generator': 'trace', 'bake.lines': 128, 'bake.bounces': 3, 'bake.cellSize': 1 };

/** @type {(xs: number[], ys: number[], zs: number[], normal: Triple) => Point[]} */
const grid = (xs, ys, zs, normal) => xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => ({ position: [x, y, z], normal }))));
/** In the hall, in the sun, and in the house's shade. */
const POINTS = [
    ...grid([0.6, 1.3, 2, 2.7], [0.1], [1, 1.7, 2.4], [0, 1, 0]),
    ...grid([0.6, 1.6, 2.6], [0.8, 1.6, 2.4], [0.1], [0, 0, 1]),
    ...grid([0.6, 1.6, 2.6], [1.8, 2.6], [3.9], [0, 0, -1]),
    ...grid([3.9], [1.4, 2.6], [0.6, 1.2], [-1, 0, 0]),
    ...grid([1, 3], [2.9], [1, 3], [0, -1, 0]),
    ...grid([-8, -4, 0, 4, 8], [0.1], [5.5, 7], [0, 1, 0]),
    ...grid([1, 2, 3, 4, 5], [1], [-0.3], [0, 0, -1]),
];

function writeProject() {
    cpSync(join(exportLevel(join(SOURCE, 'tests/fixtures/cases/sealed.gltf'), 'godot', 'bake.cellSize=4').project, 'addons'), join(GAME, 'addons'), { recursive: true });
    for (const folder of ['addons/builder', 'game.lighttight']) mkdirSync(join(GAME, folder));
    copyFileSync(join(SOURCE, 'tests/engines/godot/game.gd'), join(GAME, 'addons/builder/plugin.gd'));
    const files = {
        'addons/builder/plugin.cfg': '[plugin]\nname="builder"\ndescription=""\nauthor=""\nversion="1"\nscript="plugin.gd"\n',
        'project.godot': `config_version=5\n[application]\nconfig/name="game"\n[editor_plugins]
enabled=PackedStringArray("res://addons/lighttight/plugin.cfg", "res://addons/builder/plugin.cfg")\n`,
        'game.lighttight/level.lighttight.json': JSON.stringify({ version: 1, settings: SETTINGS }),
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(GAME, name), text);
}

/**
 * As with "Export selected scenes".
 * @param {string} project
 * @param {string} scene
 */
async function pack(project, scene) {
    const preset = `name="Linux"\nplatform="Linux"\nrunnable=false\nexport_filter="scenes"\nexport_files=PackedStringArray("res://${scene}")\ninclude_filter=""\nexclude_filter=""`;
    writeFileSync(join(project, 'export_presets.cfg'), `[preset.0]\n${preset}\n[preset.0.options]\ncustom_template/debug=""\n`);
    await godot(project, '--headless', '--export-pack', 'Linux', join(WORK, 'game.pck'));
    return ['--main-pack', join(WORK, 'game.pck')];
}

test('in the editor', async (t) => {
    writeProject();
    Object.assign(process.env, { LIGHTTIGHT: PROGRAM, LIGHTTIGHT_ANSWER: join(WORK, 'editor.json') });
    await godot(GAME, '--editor', '--rendering-method', 'gl_compatibility');
    const seen = JSON.parse(readFileSync(join(WORK, 'editor.json'), 'utf8'));

    await t.test('a missing program is named', () => assert.match(seen.without_program, /There is no program '\/no\/such\/program'/));
    await t.test('Check lists the crack by its node, and a click selects its shape and looks at it from inside', () => {
        assert.equal(seen.first_check, 'Errors: 1. Warnings: 0.');
        assert.match(seen.finding.join(': '), /^Crack in .*: Vault$/);
        assert.deepEqual(seen.selected, ['Vault/Slit']);
        const [x, y, z] = seen.eye;
        assert(x > -8 && x < -4 && y > 0 && y < 3 && z > 0 && z < 4, seen.eye);
        assert.equal(seen.second_check, 'No leaks were found.');
    });
    await t.test('Plug closes the crack, with a node that can be undone', () => {
        assert.deepEqual([seen.offers_plug, seen.plugs.length, seen.plugged_check, seen.plugs_after_undo], [true, 1, 'No leaks were found.', 0]);
        const [x, y, z] = seen.plugs[0];
        assert(Math.abs(x + 5.5) < 0.05 && y > 2.9 && y < 3.25 && Math.abs(z - 2) < 0.1, `${seen.plugs}`);
    });
    await t.test('Bake finds the rooms and the scripted door, while the editor goes on', () => {
        assert.equal(seen.bake, 'Baked. Rooms: 3. Doors: 1.');
        assert(seen.frames_while_baking > 3);
    });
    await t.test('Cancel stops a bake and keeps nothing of it, and View opens the viewer on the scene', () => {
        assert.deepEqual(seen.cancelled, ['Cancelled.', true, true]);
        assert(seen.viewed.startsWith(`view ${LEVEL} --set=`), seen.viewed);
    });
    await t.test('moving a wall makes the bake stale; moving the player or the door, or opening the scene again, does not', () => {
        assert.deepEqual(seen.stale, [false, false, true, false]);
    });
    await t.test('the scenes are saved with no trace of the light but its node', () => {
        assert.doesNotMatch(readFileSync(join(GAME, 'game.tscn'), 'utf8'), /lsao|tonemap_exposure|Compositor/);
    });
});

test('from its pack', async (t) => {
    const flags = await pack(GAME, 'game.tscn');
    let inForward = 0;
    for (const renderer of ['forward_plus', 'mobile', 'gl_compatibility']) {
        const points = renderer === 'forward_plus' ? POINTS : [];
        const seen = await ask(WORK, 'godot/play.gd', points, [...flags, '--rendering-method', renderer]);
        await t.test(`${renderer}: the sealed vault is black, with a crate and a skinned character in it`, () => {
            assert.equal(seen.vault, 0);
            assert(seen.vault_unlit > 0.05, "the control: with our node gone, Godot's own ambient light is back");
        });
        await t.test(`${renderer}: the dim closet follows its scripted door`, (t) => {
            t.diagnostic(JSON.stringify(seen.door));
            const [shut, ajar, open] = seen.door;
            assert.deepEqual([shut.closet, shut.open], [0, 0]);
            assert(ajar.open > 0.1 && ajar.open < 0.5 && open.open > 0.95);
            // Before the room's exposure of 5 stops, even the open closet has less than one of the Mobile renderer's steps.
            inForward ||= open.closet;
            assert(open.closet > 0.01 && Math.abs(open.closet / inForward - 1) < 0.1);
            const step = renderer === 'mobile' ? 2 / 1023 : 0.0005;
            assert(ajar.closet > 0 && Math.abs(ajar.closet - open.closet * ajar.open) < step);
        });
        await t.test(`${renderer}: a lift keeps its lamp's light and its darkness, and its door lets in the light of where it is`, (t) => {
            const { lift } = seen;
            t.diagnostic(JSON.stringify(lift));
            assert(lift.lit > 0.01 && Math.abs(lift.lit / lift.lit_at_rest - 1) < 0.05);
            assert.deepEqual([lift.area, lift.shut, lift.open_in_vault], ['Lift', 0, 0]);
            assert(lift.outside > 0.1, 'the control: its outside has the daylight');
            assert(lift.open > 0.03 * lift.outside && lift.open < 0.5 * lift.outside);
        });
        await t.test(`${renderer}: it takes no more draws than unlit`, () => assert(seen.draws[0] > 0 && seen.draws[0] <= seen.draws[1], `${seen.draws}`));
        if (points.length === 0) continue;

        await t.test('50 fixed points show what probe says', (t) => {
            const [bake, file] = [join(WORK, 'game.lsao'), join(WORK, 'points.json')];
            lighttight('bake', LEVEL, '-o', bake);
            writeFileSync(file, JSON.stringify(points));
            const truths = JSON.parse(lighttight('probe', LEVEL, '--bake', bake, '--points', file));
            assert.equal(points.length, 50);
            assertMatches(t, seen.lit, truths);
            const [red, green] = truths[POINTS.findIndex(({ position: [x, , z] }) => x === 8 && z === 7)].light;
            assert(red > 2 * green, 'the control: one of them is under the red pane');
            assert(worstError(seen.baked, truths.slice(0, 5)) > 0.2, "the control: Godot's own lights matter");
        });
        await t.test('a lamp that is hidden takes its bounce along', () => {
            for (const i of [0, 4]) assert(seen.baked_without_lamp[i].centre[0] < 0.8 * seen.baked[i].centre[0] && seen.baked_without_lamp[i].centre[0] > 0);
        });
        await t.test('a material that changes at run time shows it, and stays lit', () => {
            const [before, darker, twoSided] = seen.wall;
            assert(Math.abs(darker / before - 0.53) < 0.03 && Math.abs(twoSided / darker - 1) < 0.01, `${seen.wall}`);
        });
    }
});

test('an exported copy starts from a pack of selected scenes', async () => {
    const { project } = exportLevel(join(SOURCE, 'tests/fixtures/cases/sealed.gltf'), 'godot', 'bake.cellSize=4');
    await godot(WORK, ...(await pack(project, 'main.tscn')), '--headless', '--quit-after', '3');
});
