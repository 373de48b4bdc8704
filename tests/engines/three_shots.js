// Runs in the browser, from an exported project's folder, and takes the shots that shots.d.ts describes.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** @import { Picture, Shot, Triple } from './shots.d.ts' */

/**
 * @param {string} folder
 * @param {Shot[]} shots
 * @param {string} [own] the address of the scene itself, to light it in place
 * @returns {Promise<Picture[]>}
 */
export async function shoot(folder, shots, own) {
    const exported = '/lighttight/level.js';
    const { LighttightLevel } = /** @type {typeof import('../../integrations/three/lighttight/level.js')} */ (await import(exported));
    const gltf = own ? await new GLTFLoader().loadAsync(own) : undefined;
    const level = await LighttightLevel.load(folder, gltf);
    const root = gltf?.scene ?? level;
    const renderer = new THREE.WebGLRenderer();
    renderer.shadowMap.enabled = true;
    renderer.shadowMap.autoUpdate = false;

    const white = new THREE.MeshLambertMaterial({ color: 'white' });
    const patch = new THREE.Mesh(new THREE.PlaneGeometry(0.01, 0.01), white);
    const ball = new THREE.Mesh(new THREE.SphereGeometry(0.3), white);
    const scene = new THREE.Scene().add(root, patch, ball, new THREE.AmbientLight('white', 5));
    scene.background = new THREE.Color('white');
    for (const mesh of [patch, ball]) level.light(mesh);

    // Nothing that casts a shadow moves, so each light's shadow is drawn once. Then layers choose what each shot has.
    const [MOVING, STATIC, DIRECT] = [0, 1, 2];
    root.traverse((node) => node.layers.mask !== 0 && node.layers.set(node instanceof THREE.Light ? DIRECT : STATIC));
    const viewer = new THREE.Object3D();
    const shadowed = new Set();

    return shots.map((shot) => {
        const half = (shot.span ?? 0) / 2;
        const camera = half ? new THREE.OrthographicCamera(-half, half, half, -half, 0.001, 100) : new THREE.PerspectiveCamera(90, 1, 0.002, 100);
        camera.position.set(...shot.eye);
        camera.lookAt(...shot.target);
        patch.visible = shot.patch !== undefined;
        if (shot.patch) patch.lookAt(patch.position.set(...shot.patch.position).clone().add(new THREE.Vector3(...shot.patch.normal)));
        ball.visible = shot.ball !== undefined;
        if (shot.ball) ball.position.set(...shot.ball);
        for (const [name, open] of Object.entries(shot.doors ?? {})) level.setDoor(name, open);
        for (const [name, factor] of Object.entries(shot.lamps ?? {})) level.setLampGroup(name, factor);
        if (shot.room) level.movingRooms[0].node.position.set(...shot.room);
        if (shot.carried) for (const name of ['carried', 'bone']) root.getObjectByName(name)?.position.set(...shot.carried);
        level.lights.usesBakedShadows = shot.direct === true;
        if (shot.seconds === undefined) level.exposure.cut();
        viewer.position.set(...(shot.viewer ?? shot.eye));
        const exposure = Math.log2(level.update(viewer, shot.seconds ?? 0));

        const size = shot.size ?? 1;
        const target = new THREE.WebGLRenderTarget(size, size, { type: THREE.FloatType, minFilter: THREE.NearestFilter, magFilter: THREE.NearestFilter });
        renderer.setRenderTarget(target);
        const lights = [level.lights.sun, ...level.lights.lamps.map(({ light }) => light)].filter((light) => light.visible);
        if (shot.direct && lights.some((light) => !shadowed.has(light))) {
            for (const light of lights) {
                Object.assign(light.shadow, { autoUpdate: false, needsUpdate: !shadowed.has(light) });
                shadowed.add(light);
            }
            renderer.shadowMap.needsUpdate = true;
            camera.layers.enableAll();
            renderer.render(scene, camera);
        }
        camera.layers.set(MOVING);
        if (!shot.hidesLevel) camera.layers.enable(STATIC);
        if (shot.direct) camera.layers.enable(DIRECT);
        if (shot.glows) level.render(renderer, scene, camera);
        else renderer.render(scene, camera);
        const pixels = new Float32Array(4 * size * size);
        renderer.readRenderTargetPixels(target, 0, 0, size, size, pixels);
        target.dispose();

        const channels = [0, 1, 2].map((channel) => pixels.filter((_, i) => i % 4 === channel));
        return {
            centre: /** @type {Triple} */ (channels.map((values) => values[(size >> 1) * (size + 1)])),
            mean: /** @type {Triple} */ (channels.map((values) => values.reduce((a, b) => a + b) / values.length)),
            peak: Math.max(...channels.map((values) => values.reduce((a, b) => Math.max(a, b)))),
            exposure,
            pixels: shot.glows ? btoa(Array.from(new Uint8Array(pixels.buffer), (byte) => String.fromCharCode(byte)).join('')) : '',
            area: level.areaAt(camera.position),
        };
    });
}
