// Runs in the browser, from an exported project's folder. It takes a glTF's shots with no shadows, and then with them.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/**
 * @param {string} address
 * @param {import('../../integrations/three/lighttight/shots.js').ShotList} list
 */
export async function shootOwnLight(address, list) {
    const exported = '/lighttight/shots.js';
    const { takeShots } = /** @type {typeof import('../../integrations/three/lighttight/shots.js')} */ (await import(exported));
    const level = (await new GLTFLoader().loadAsync(address)).scene;
    level.position.x = 50;
    level.rotation.y = 1;
    const scene = new THREE.Scene().add(level);
    scene.fog = new THREE.Fog('white', 0, 5);
    const renderer = new THREE.WebGLRenderer();
    renderer.shadowMap.enabled = true;
    renderer.toneMapping = THREE.ACESFilmicToneMapping;
    const wall = /** @type {THREE.Mesh} */ (level.getObjectByProperty('isMesh', true));
    const own = wall.material;
    wall.geometry.computeVertexNormals(); // of the one cube, for the shadow's bias

    const takes = [];
    for (const hasShadows of [false, true]) {
        level.traverse((node) => {
            node.castShadow = node.receiveShadow = hasShadows;
            if (node instanceof THREE.Mesh) node.material.shadowSide = THREE.DoubleSide; // or the wall's far face would be lit
            if (node instanceof THREE.PointLight) node.shadow.normalBias = 0.03;
        });
        const files = await takeShots(renderer, scene, list, { level });
        takes.push(await Promise.all(files.map(async (file) => ({ name: file.name, bytes: Array.from(new Uint8Array(await file.arrayBuffer())) }))));
    }
    return { takes, isRestored: wall.material === own && scene.fog !== null && renderer.getRenderTarget() === null };
}
