// The files that an export writes, with no engine: valid glTF, and a project in which nothing of the user's is lost.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { lampAt, wallsRound, writeCubes } from './cubes.js';
import { exportLevel, lighttight, PROGRAM, SOURCE, WORK } from './support.js';

/** @type {{validateBytes(bytes: Uint8Array): Promise<{issues: {messages: {severity: number}[]}}>}} Khronos's own */
const validator = createRequire(import.meta.url)('gltf-validator');
const FIXTURES = join(SOURCE, 'tests/fixtures');
const ROUGH = ['bake.generator=trace', 'bake.lines=128', 'bake.bounces=0', 'bake.cellSize=4'].flatMap((setting) => ['--set', setting]);

/** @type {(scene: string, engine: string, project: string, ...more: string[]) => string} */
const exportTo = (scene, engine, project, ...more) => lighttight('export', scene, '--engine', engine, '-o', project, ...ROUGH, ...more);
const SEALED = join(FIXTURES, 'cases/sealed.gltf');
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

test("another scene of the same name is refused, and --name gives it a folder", () => {
    const [project, other] = [join(WORK, 'namesakes'), join(WORK, 'sealed.gltf')];
    copyFileSync(join(FIXTURES, 'cases/three-rooms.gltf'), other);
    exportTo(SEALED, 'godot', project);
    const first = textOf(join(project, 'levels/sealed/level.json'));
    assert.throws(() => exportTo(other, 'godot', project), { status: 2, stderr: /another scene.*--name/ });
    assert.throws(() => exportTo(other, 'godot', project, '--name=../up'), { status: 2, stderr: /only letters/ });
    exportTo(other, 'godot', project, '--name=rooms');
    assert.deepEqual(readdirSync(join(project, 'levels')).sort(), ['rooms', 'sealed']);
    assert.equal(textOf(join(project, 'levels/sealed/level.json')), first);
});

test('an export that stops leaves the earlier one whole', () => {
    const [scene, project] = [join(WORK, 'stops.gltf'), join(WORK, 'stops')];
    const folder = join(project, 'levels/stops');
    const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'hex')]);
    copyFileSync(join(FIXTURES, 'cases/three-rooms.gltf'), scene);
    exportTo(scene, 'three', project);
    writeFileSync(join(folder, 'notes.txt'), 'mine');
    const before = contents();

    // The mesh fits under this limit on a file's size, and a texture does not.
    copyFileSync(SEALED, scene);
    const stopped = spawnSync('bash', ['-c', 'ulimit -f 60 && exec "$@"', '-', PROGRAM, 'export', scene, '--engine=three', '-o', project, ...ROUGH]);
    assert.equal(stopped.status, 3);
    assert.match(stopped.stderr.toString(), /tables\.dds/);
    assert.deepEqual(contents(), before);
    assert.deepEqual(readdirSync(join(project, 'levels')), ['stops']);

    renameSync(folder, join(project, 'levels/.stops.old')); // as if it had been killed between its two renames
    exportTo(scene, 'three', project);
    assert.deepEqual(readdirSync(join(project, 'levels')), ['stops']);
    assert.deepEqual(contents().map(([name]) => name), before.map(([name]) => name));
    assert.notDeepEqual(contents(), before, 'the control');
});

test('exports that run at once are all in the record', async () => {
    const [project, names] = [join(WORK, 'at-once'), ['a', 'b', 'c', 'd']];
    await Promise.all(names.map((name) => promisify(execFile)(PROGRAM, ['export', SEALED, '--engine=godot', '-o', project, `--name=${name}`, ...ROUGH])));
    const { files } = JSON.parse(textOf(join(project, 'lighttight-files.json')));
    assert.deepEqual(Object.keys(files).filter((path) => path.endsWith('level.json')).sort(), names.map((name) => `levels/${name}/level.json`));
});

test("no starter lands in the user's web project, or in a folder of their game", () => {
    const [site, game] = [join(WORK, 'site'), join(WORK, 'their-game')];
    for (const [folder, file] of [[site, 'package.json'], [game, 'project.godot']]) {
        mkdirSync(folder);
        writeFileSync(join(folder, file), 'mine');
    }
    exportTo(SEALED, 'three', join(site, 'public'));
    assert.deepEqual(readdirSync(join(site, 'public')).sort(), ['levels', 'lighttight', 'lighttight-files.json']);
    exportTo(SEALED, 'three', site, '--in-place');
    assert.deepEqual(readdirSync(join(site, 'levels/sealed')).sort(), ['colors.dds', 'level.json', 'tables.dds']);
    exportTo(SEALED, 'three', site);
    assert.deepEqual(readdirSync(site).sort(), ['levels', 'lighttight', 'lighttight-files.json', 'package.json', 'public']);
    exportTo(SEALED, 'godot', join(game, 'maps'));
    assert.deepEqual(readdirSync(game).sort(), ['addons', 'lighttight-files.json', 'maps', 'project.godot']);
    assert.deepEqual(readdirSync(join(game, 'maps')), ['sealed']);
});

test('with --progress json, each line of standard error is an object', () => {
    const run = (/** @type {string} */ scene) => spawnSync(PROGRAM, ['export', scene, '--engine=three', '-o', join(WORK, 'json'), '--progress=json', ...ROUGH], { encoding: 'utf8' });
    const said = (/** @type {string} */ scene) => run(scene).stderr.trim().split('\n').map((line) => JSON.parse(line));
    assert.match(said(SEALED).at(-1).message, /npm start/);
    assert.match(said(join(WORK, 'no "such".glb')).at(-1).error, /no "such"/);
});

test('a lamp that a game may carry anywhere can fill each room', () => {
    /** @type {(to: import('./shots.d.ts').Triple) => {direct: number, bounce: number[]}[]} */
    const fillsFor = (to) => {
        const nodes = [lampAt(0, [1, 2, 2]), ...[0, 5, 10].flatMap((x) => wallsRound([x, 0, 0], [x + 4, 3, 4]))];
        const parts = { nodes, extensions: { KHR_lights_punctual: { lights: [{ type: 'point' }] } }, extensionsUsed: ['KHR_lights_punctual'] };
        const { project, level } = exportLevel(writeCubes('carried', parts, { nodes: [0], from: [1, 2, 2], to }), 'godot', 'bake.cellSize=2', 'render.sunIntensity=0');
        return JSON.parse(textOf(join(project, level, 'level.json'))).weights.filter((/** @type {object} */ weight) => 'bounce' in weight);
    };
    const fills = fillsFor([1, 1e5, 2]);
    assert.equal(fills.length, 3);
    // Each has 80 square metres of walls, whose albedo of 0.5 gives the light back once in all.
    for (const { direct, bounce } of fills) assert(Math.abs(80 * direct - 1) < 0.1 && Math.abs(80 * bounce[1] - 1) < 0.1, `${direct} and ${bounce}`);
    assert.deepEqual(fillsFor([1.2, 2, 2]), []); // the control: its animation keeps it in place
});
