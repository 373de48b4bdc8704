// The files that an export writes, with no engine: valid glTF, and a project in which nothing of the user's is lost.
import assert from 'node:assert/strict';
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';

import { lighttight, SOURCE, WORK } from './support.js';

/** @type {{validateBytes(bytes: Uint8Array): Promise<{issues: {messages: {severity: number}[]}}>}} Khronos's own */
const validator = createRequire(import.meta.url)('gltf-validator');
const FIXTURES = join(SOURCE, 'tests/fixtures');
const ROUGH = ['bake.generator=trace', 'bake.lines=128', 'bake.bounces=0', 'bake.cellSize=4'].flatMap((setting) => ['--set', setting]);

/** @type {(scene: string, engine: string, project: string) => string} */
const exportTo = (scene, engine, project) => lighttight('export', scene, '--engine', engine, '-o', project, ...ROUGH);
/** @type {(file: string) => string} */
const textOf = (file) => readFileSync(file, 'utf8');
/** @type {(bytes: Uint8Array) => Promise<object[]>} */
const errorsIn = async (bytes) => (await validator.validateBytes(bytes)).issues.messages.filter(({ severity }) => severity === 0);

for (const scene of [
    'cases/three-rooms-named.gltf',
    'cases/three-rooms-double-sided.gltf',
    'cases/cottage-packed.glb',
    'inputs/dunes-meshopt-16.glb',
    'inputs/instanced-volume.gltf',
    'inputs/joints-1.gltf',
    'inputs/sparse-indices.gltf',
    'inputs/tangent-minus.gltf',
    'inputs/texcoord-2.gltf',
    'inputs/webp.gltf',
]) {
    test(`${scene} becomes valid glTF with no volumes`, async () => {
        const project = join(WORK, scene.replace(/\W/g, '-'));
        exportTo(join(FIXTURES, scene), 'three', project);
        const file = join(project, 'levels', readdirSync(join(project, 'levels'))[0], 'level.glb');
        const bytes = new Uint8Array(readFileSync(file));
        assert.deepEqual(await errorsIn(bytes), []);
        assert.notDeepEqual(await errorsIn(bytes.slice(0, -4)), [], 'the control');
        const { triangles, areas, portals, sceneBoxes } = JSON.parse(lighttight('info', file, '--json', '--set', 'scene.infer=false'));
        assert(triangles > 0);
        assert.deepEqual([...areas, ...portals, ...sceneBoxes], []);
    });
}

for (const [engine, starter, addOn] of [
    ['godot', 'main.gd', 'addons/lighttight/level.gd'],
    ['three', 'main.js', 'lighttight/level.js'],
]) {
    test(`a second export for ${engine} updates our files and leaves the user's alone`, () => {
        const [scene, project] = [join(WORK, 'house.gltf'), join(WORK, engine)];
        const data = join(project, 'levels/house/level.json');
        copyFileSync(join(FIXTURES, 'cases/sealed.gltf'), scene);
        exportTo(scene, engine, project);
        const [ours, before] = [textOf(join(project, addOn)), textOf(data)];
        for (const file of [starter, addOn, 'notes.txt']) appendFileSync(join(project, file), 'mine');

        copyFileSync(join(FIXTURES, 'cases/three-rooms.gltf'), scene);
        exportTo(scene, engine, project);
        assert.notEqual(textOf(data), before);
        assert.equal(textOf(join(project, addOn)), ours);
        for (const file of [starter, `${addOn}.edited`, 'notes.txt']) assert.match(textOf(join(project, file)), /mine$/);
        assert.deepEqual(readdirSync(join(project, 'levels/house')).filter((name) => name.includes('edited')), []);
    });
}

test("an export into the user's own project adds only the level and the add-on", () => {
    const project = join(WORK, 'game');
    mkdirSync(project);
    writeFileSync(join(project, 'project.godot'), 'mine');
    exportTo(join(FIXTURES, 'cases/sealed.gltf'), 'godot', project);
    assert.deepEqual(readdirSync(project).sort(), ['addons', 'levels', 'lighttight-files.json', 'project.godot']);
    assert.equal(textOf(join(project, 'project.godot')), 'mine');
});

test("a scene's name stays text in a script", () => {
    const [scene, project] = [join(WORK, `it's "$&" here.gltf`), join(WORK, 'quoted')];
    copyFileSync(join(FIXTURES, 'cases/sealed.gltf'), scene);
    exportTo(scene, 'three', project);
    assert(textOf(join(project, 'main.js')).includes("load('levels/it_s_here')"));
    assert(existsSync(join(project, 'levels/it_s_here/level.json')));
});

test('a wrong engine or folder gets a message', () => {
    const scene = join(FIXTURES, 'cases/sealed.gltf');
    assert.throws(() => exportTo(scene, 'unity', join(WORK, 'none')), { status: 2, stderr: /godot,three/ });
    assert.throws(() => exportTo(scene, 'three', scene), { status: 2, stderr: /it is a file/ });
    assert.throws(() => exportTo(scene, 'three', join(WORK, 'out.glb')), { status: 2, stderr: /a project's folder/ });
    assert(!existsSync(join(WORK, 'none')));
});
