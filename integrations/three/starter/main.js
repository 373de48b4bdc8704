// A start for your own page: it flies through the level. Once you change it, exports leave it alone.
import * as THREE from 'three';

import { useToneMapping } from './lighttight/exposure.js';
import { LighttightLevel } from './lighttight/level.js';

const level = await LighttightLevel.load('levels/NAME');
const { viewpoint, daylight } = level.bake.data;

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
useToneMapping(renderer);
document.body.append(renderer.domElement);

const scene = new THREE.Scene().add(level);
scene.background = paintSky(new THREE.Color(...daylight.horizonColor), new THREE.Color(...daylight.zenithColor));

const camera = new THREE.PerspectiveCamera(THREE.MathUtils.radToDeg(viewpoint.yFov), 1, 0.1, 4000);
camera.rotation.order = 'YXZ';
camera.position.set(...viewpoint.eye);
camera.lookAt(new THREE.Vector3(...viewpoint.forward).add(camera.position));

// Anything of your own gets the baked light in the same way, wherever it goes.
const ball = new THREE.Mesh(new THREE.SphereGeometry(0.15), new THREE.MeshStandardMaterial({ roughness: 0.8 }));
ball.position.set(0.45, -0.3, -1.2);
ball.visible = false;
level.light(ball);
scene.add(camera.add(ball));

/**
 * It is in floats, so that the exposure of a dark room turns it white.
 * @param {THREE.Color} horizon
 * @param {THREE.Color} zenith
 */
function paintSky(horizon, zenith) {
    const size = 64;
    const texels = Array.from({ length: size * size }, (_, i) => {
        const height = -Math.cos((Math.PI * (Math.floor(i / size) + 0.5)) / size);
        return [...zenith.clone().lerp(horizon, 2 ** (-5 * Math.max(height, 0))), 1].map(THREE.DataUtils.toHalfFloat);
    });
    const sky = new THREE.DataTexture(new Uint16Array(texels.flat()), size, size, THREE.RGBAFormat, THREE.HalfFloatType);
    return Object.assign(sky, { mapping: THREE.EquirectangularReflectionMapping, magFilter: THREE.LinearFilter, needsUpdate: true });
}

function fitWindow() {
    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
}
fitWindow();
addEventListener('resize', fitWindow);

/** @type {Set<string>} */
const held = new Set();
addEventListener('keydown', (event) => {
    if (event.code === 'KeyB' && !event.repeat) ball.visible = !ball.visible;
    held.add(event.code);
});
addEventListener('keyup', (event) => held.delete(event.code));
addEventListener('blur', () => held.clear());
renderer.domElement.addEventListener('pointermove', (event) => {
    if (event.buttons === 0) return;
    camera.rotation.y -= 0.004 * event.movementX;
    camera.rotation.x = THREE.MathUtils.clamp(camera.rotation.x - 0.004 * event.movementY, -1.55, 1.55);
});

const message = /** @type {HTMLElement} */ (document.getElementById('message'));
for (const { name, door, open, leaves } of level.bake.data.portals) {
    if (!door) continue;
    const slider = Object.assign(document.createElement('input'), { type: 'range', max: 1, step: 0.01, value: open });
    slider.addEventListener('input', () => level.moveDoor(name, slider.valueAsNumber));
    const label = document.createElement('label');
    label.append(leaves[0] ?? name, slider);
    message.parentElement?.append(label);
}

let before = performance.now();
renderer.setAnimationLoop((now) => {
    const seconds = Math.max(now - before, 0) / 1000;
    before = now;
    const axis = (/** @type {string} */ less, /** @type {string} */ more) => Number(held.has(more)) - Number(held.has(less));
    const move = new THREE.Vector3(axis('KeyA', 'KeyD'), 0, axis('KeyW', 'KeyS')).applyQuaternion(camera.quaternion);
    move.y += axis('KeyQ', 'KeyE');
    camera.position.addScaledVector(move, Math.min(seconds, 0.2) * (held.has('ShiftLeft') ? 15 : 4));

    renderer.toneMappingExposure = level.update(camera, seconds);
    level.render(renderer, scene, camera);
    message.textContent = `${level.areaAt(camera.position)}. Drag to look, W A S D Q E to fly, B to carry a ball.`;
});
