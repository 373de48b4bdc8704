// An export for three.js, in Chromium.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { inBrowser } from './browser.js';
import { assertMatches, checkEngine } from './checks.js';
import { block, lampAt, LUX_OF_WHITE, wallsRound, writeCubes } from './cubes.js';
import { checkLamps, exportLamps } from './lamp_checks.js';
import { exportLevel, SOURCE } from './support.js';
import { checkYard } from './yard_checks.js';

/** A phone may lack this extension, so the tests do without it. */
function hideFloatFiltering() {
    const { getExtension } = globalThis.WebGL2RenderingContext.prototype;
    /** @type {(this: WebGL2RenderingContext, name: string) => unknown} */
    const others = function (name) {
        return name === 'OES_texture_float_linear' ? null : Reflect.apply(getExtension, this, [name]);
    };
    Object.assign(globalThis.WebGL2RenderingContext.prototype, { getExtension: others });
}

/** @type {(own?: string) => import('./shots.d.ts').Engine['shoot']} `own` is a glTF in the project, to light in place */
const shooter = (own) => (project, level, shots) =>
    inBrowser(project, async (page, address) => {
        // The project's own page, with our script in place of its main.js.
        await page.route('**/main.js', (route) => route.fulfill({ path: join(SOURCE, 'tests/engines/three_shots.js') }));
        await page.addInitScript(hideFloatFiltering);
        await page.goto(address);
        return page.evaluate(`import('./main.js').then(({ shoot }) => shoot(...${JSON.stringify([level, shots, own])}))`);
    });

/** @type {import('./shots.d.ts').Engine} */
const engine = {
    name: 'three',
    shoot: shooter(),
    open: (project) =>
        inBrowser(project, async (page, address) => {
            const wanted = (/** @type {string} */ folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
            assert.equal(wanted(project).dependencies.three, wanted(SOURCE).devDependencies.three);
            await page.goto(address);
            await page.getByText(/Drag to look|did not open/).waitFor();
            assert.match(await page.locator('#message').innerText(), /^exterior\. Drag to look/);
        }),
};

checkEngine(engine);
test('a yard in three', (t) => checkYard(engine, t));

test('lamps in three', async (t) => {
    const exported = exportLamps('three');
    copyFileSync(exported.scene, join(exported.project, 'own.gltf'));
    await t.test('in a copy', (t) => checkLamps(engine, exported, t));
    await t.test('in place', (t) => checkLamps({ ...engine, shoot: shooter('own.gltf') }, exported, t));
});

test("a page's own glTF", async (t) => {
    // Two rooms, with five lamps in the first, and a door between them that slides along z.
    const wall = [block([4, 0, 0], [4.2, 3, 1.5]), block([4, 0, 2.5], [4.2, 3, 4]), block([4, 2, 1.5], [4.2, 3, 2.5])];
    const lamps = [0, 1, 2, 3, 4].map((i) => lampAt(0, [0.5 + 0.6 * i, 2.5, 2]));
    const leaf = block([4.07, -0.01, 1.49], [4.13, 2.01, 2.51], { name: 'leaf' });
    const nodes = [leaf, ...wallsRound([0, 0, 0], [8, 3, 4]), ...wall, ...lamps, block([0, 0, 0], [8, 3, 4], { name: 'SCENEBOX_all' })];
    const extensions = { KHR_lights_punctual: { lights: [{ type: 'point', intensity: LUX_OF_WHITE }] } };
    const scene = writeCubes('own', { nodes, extensions, extensionsUsed: ['KHR_lights_punctual'] }, { nodes: [0], from: [4.1, 1, 2], to: [4.1, 1, 3.1] });
    const exported = exportLevel(scene, 'three', 'bake.cellSize=1', 'render.sunIntensity=0');
    copyFileSync(scene, join(exported.project, 'own.gltf'));
    /** @type {import('./shots.d.ts').Point[]} */
    const points = [1, 3, 6, 7].map((x) => ({ position: [x, 0, 2], normal: [0, 1, 0] }));
    /** @type {Awaited<ReturnType<typeof import('./three_in_place.js').lightInPlace>>} */
    const seen = await inBrowser(exported.project, async (page, address) => {
        await page.route('**/main.js', (route) => route.fulfill({ path: join(SOURCE, 'tests/engines/three_in_place.js') }));
        await page.goto(address);
        return page.evaluate(`import('./main.js').then(({ lightInPlace }) => lightInPlace(...${JSON.stringify([exported.level, 'own.gltf', points])}))`);
    });
    const [shut, half, open] = seen.byOpening;

    await t.test('it is lit where it is, and its volumes are not drawn', (t) => {
        assert.deepEqual([seen.isOwn, seen.volumeShows], [true, false]);
        assertMatches(t, open.pictures, exported.probe(points, { doors: { [exported.doors()[0]]: 1 } }), 0.52);
    });
    await t.test('moveDoor moves the leaf with the light', () => {
        assert(Math.abs(shut.leaf - 2) < 0.01 && Math.abs(half.leaf - 2.5) < 0.1 && open.leaf > 2.95, `${shut.leaf} ${half.leaf} ${open.leaf}`);
        assert(shut.pictures[3].centre[1] === 0 && open.pictures[3].centre[1] > 0.001);
    });
    await t.test('a material with seven maps leaves room for four lamps in 16 textures', () => assert.deepEqual([seen.textures, seen.lamps], [16, 4]));
});
