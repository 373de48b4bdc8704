// Runs the program, which LIGHTTIGHT names, in a folder that lasts as long as the tests.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @import { Point, Triple } from './shots.d.ts' */

process.env.LIGHTTIGHT_CACHE = 'off';

export const SOURCE = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAM = process.env.LIGHTTIGHT ?? join(SOURCE, 'build/lighttight');
export const WORK = mkdtempSync(join(tmpdir(), 'lighttight-engines-'));
process.on('exit', () => rmSync(WORK, { recursive: true }));

/** On the PATH.
 * @param {string} name */
export const findProgram = (name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)).find(existsSync);

/** @param {string[]} words */
export function lighttight(...words) {
    return execFileSync(PROGRAM, [...words, '--quiet'], { encoding: 'utf8', stdio: 'pipe' });
}

/**
 * Bakes a scene and exports it. The bake is a rough one: the engines are held to it, and not to the truth.
 * @param {string} scene
 * @param {string} engine
 * @param {string[]} settings
 */
export function exportLevel(scene, engine, ...settings) {
    const flags = ['bake.generator=trace', 'bake.lines=128', 'bake.bounces=3', ...settings].flatMap((setting) => ['--set', setting]);
    const project = mkdtempSync(join(WORK, 'project-'));
    const bake = join(WORK, `${basename(project)}.lsao`);
    lighttight('bake', scene, '-o', bake, ...flags);
    lighttight('export', scene, '--bake', bake, '--engine', engine, '-o', project, ...flags);
    return {
        project,
        level: `levels/${parse(scene).name}`,
        /** @returns {string[]} */
        doors: () =>
            JSON.parse(readFileSync(join(project, 'levels', parse(scene).name, 'level.json'), 'utf8')).portals.flatMap(
                (/** @type {{name: string, door: boolean}} */ { name, door }) => (door ? [name] : []),
            ),
        /**
         * @param {Point[]} points
         * @param {{direct?: boolean, doors?: Record<string, number>, lamps?: Record<string, number>, time?: number}} [state]
         * @returns {{light: Triple, area: string}[]}
         */
        probe(points, { direct = false, doors = {}, lamps = {}, time = 0 } = {}) {
            const file = join(WORK, 'points.json');
            writeFileSync(file, JSON.stringify(points));
            const opened = Object.entries(doors).flatMap(([name, open]) => ['--open', `${name}=${open}`]);
            const dimmed = Object.entries(lamps).flatMap(([name, factor]) => ['--lamp', `${name}=${factor}`]);
            // With no scene, it leaves out the direct light.
            return JSON.parse(lighttight('probe', ...(direct ? [scene, ...(time ? [`--time=${time}`] : [])] : []), '--bake', bake, '--points', file, ...opened, ...dimmed, ...flags));
        },
    };
}
