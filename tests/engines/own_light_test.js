// The check of an engine's own light. A lamp stands in one of two sealed rooms, and must not light the other.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';

import { inBrowser } from './browser.js';
import { block, lampAt, LUX_OF_WHITE, wallsRound, writeCubes } from './cubes.js';
import { godotWithStatus } from './godot.js';
import { exportLevel, lighttight, PROGRAM, SOURCE, WORK } from './support.js';

const WALLS = [...wallsRound([0, 0, 0], [6.2, 2.5, 3]), block([3, 0, 0], [3.2, 2.5, 3])];
const SHOTS = ['--count=4', '--size=160x90'];

/**
 * For each engine-leak, the room that it was seen from.
 * @param {string} folder
 */
function leaksIn(folder) {
    /** @type {{kind: string, trail: number[][]}[]} */
    const findings = JSON.parse(readFileSync(join(folder, 'report/report.json'), 'utf8')).findings;
    return findings.filter(({ kind }) => kind === 'engine-leak').map(({ trail: [[x]] }) => (x > 3.2 && x < 6.2 ? 'dark room' : 'elsewhere'));
}

test('three.js', async () => {
    const extensions = { KHR_lights_punctual: { lights: [{ type: 'point', intensity: LUX_OF_WHITE }] } };
    const nodes = [...WALLS, lampAt(0, [2, 1.8, 1])];
    const scene = writeCubes('rooms', { nodes, extensions, extensionsUsed: ['KHR_lights_punctual'] });
    const { project } = exportLevel(scene, 'three', 'bake.cellSize=4');
    copyFileSync(scene, join(project, 'rooms.gltf'));
    const folder = join(WORK, 'three-shots');
    lighttight('shots', scene, '-o', folder, ...SHOTS);
    /** @type {Awaited<ReturnType<typeof import('./three_own_light.js').shootOwnLight>>} */
    const seen = await inBrowser(project, async (page, address) => {
        await page.route('**/main.js', (route) => route.fulfill({ path: join(SOURCE, 'tests/engines/three_own_light.js') }));
        await page.goto(address);
        return page.evaluate(`import('./main.js').then(({ shootOwnLight }) => shootOwnLight('rooms.gltf', ${readFileSync(join(folder, 'shots.json'))}))`);
    });
    const [unshadowed, shadowed] = seen.takes.map((files) => {
        for (const { name, bytes } of files) writeFileSync(join(folder, name), Buffer.from(bytes));
        const { status, stderr } = spawnSync(PROGRAM, ['validate', scene, '--shots', folder, '--report', join(folder, 'report')]);
        assert(status === 0 || status === 1, `${stderr}`);
        return leaksIn(folder);
    });
    assert.deepEqual([unshadowed, shadowed], [['dark room'], []]);
    assert(seen.isRestored);
});

test("Godot's command line", async () => {
    const project = join(WORK, 'rooms');
    mkdirSync(join(project, 'game.lighttight'), { recursive: true });
    // The sweep would open the system's Mesa, which must not share a cache with that of .ci/sid.
    writeFileSync(join(project, 'game.lighttight/level.lighttight.json'), JSON.stringify({ version: 1, settings: { 'bake.generator': 'trace', 'bake.lines': 128 } }));
    cpSync(join(exportLevel(join(SOURCE, 'tests/fixtures/cases/sealed.gltf'), 'godot', 'bake.cellSize=4').project, 'addons'), join(project, 'addons'), { recursive: true });
    writeFileSync(join(project, 'project.godot'), 'config_version=5\n[editor_plugins]\nenabled=PackedStringArray("res://addons/lighttight/plugin.cfg")\n');
    process.env.PATH = dirname(PROGRAM) + delimiter + process.env.PATH;

    const walls = WALLS.map(
        ({ translation, scale }, i) =>
            `[node name="Wall${i}" type="MeshInstance3D" parent="."]\nmesh = SubResource("cube")\nposition = Vector3(${translation})\nscale = Vector3(${scale})`,
    );
    // The ball and the headlamp move with a character, so the export lacks them, and so must the pictures.
    const sceneWith = (/** @type {boolean} */ hasShadow) => `[gd_scene format=3]
[sub_resource type="BoxMesh" id="cube"]
[sub_resource type="Environment" id="night"]\nbackground_mode = 1\nambient_light_source = 1\nglow_enabled = true\nfog_enabled = true\ntonemap_mode = 3
[node name="Game" type="Node3D"]\nposition = Vector3(50, 0, 0)\nrotation = Vector3(0, 1, 0)
[node name="World" type="WorldEnvironment" parent="."]\nenvironment = SubResource("night")
${walls.join('\n')}
[node name="Torch" type="OmniLight3D" parent="."]\nposition = Vector3(2, 1.8, 1)\nomni_range = 20.0\nomni_attenuation = 2.0\nshadow_enabled = ${hasShadow}
[node name="Player" type="CharacterBody3D" parent="."]\nposition = Vector3(5, 1, 1.5)
[node name="Ball" type="CSGSphere3D" parent="Player"]
[node name="Headlamp" type="OmniLight3D" parent="Player"]\nposition = Vector3(0, 1, 0)\n`;
    const check = async (/** @type {boolean} */ hasShadow, /** @type {number[]} */ statuses) => {
        writeFileSync(join(project, 'game.tscn'), sceneWith(hasShadow));
        const said = await godotWithStatus(statuses, project, '--editor', '--rendering-method', 'gl_compatibility', '--', '--check-light=res://game.tscn', ...SHOTS);
        return [said.includes('error: engine-leak'), leaksIn(join(project, 'game.lighttight/shots'))];
    };
    assert.deepEqual(await check(false, [1]), [true, ['dark room']]);
    assert.deepEqual(await check(true, [0, 1]), [false, []]); // with no GI, the lamp's own room may be too dark
});
