// In the browser: lights level.glb with three.js's probe grid, and takes the shots.
import * as THREE from 'three';
import { LightProbeGridWebGL } from 'three/addons/lighting/LightProbeGridWebGL.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

import { takeShots } from '../../integrations/three/lighttight/shots.js';

const LUMENS_PER_WATT = 683;

/**
 * Gives the two steps, so that the first can be timed.
 * @param {{sky: number, min: number[], max: number[]}} question
 */
export async function open({ sky, min, max }) {
    const renderer = new THREE.WebGLRenderer();
    renderer.shadowMap.enabled = true;
    const scene = new THREE.Scene().add((await new GLTFLoader().loadAsync('/level.glb')).scene);
    scene.background = new THREE.Color(sky, sky, sky);
    const rooms = new THREE.Box3(new THREE.Vector3().fromArray(min), new THREE.Vector3().fromArray(max));
    const { center, radius } = rooms.getBoundingSphere(new THREE.Sphere());
    scene.traverse((node) => {
        node.castShadow = node.receiveShadow = true;
        if (node instanceof THREE.Mesh) node.material.shadowSide = THREE.DoubleSide;
        if (!(node instanceof THREE.PointLight || node instanceof THREE.DirectionalLight)) return;
        node.intensity /= LUMENS_PER_WATT;
        node.shadow.normalBias = 0.04;
        if (node instanceof THREE.PointLight) return;
        node.position.copy(center);
        Object.assign(node.shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, near: -2 * radius, far: radius });
        node.shadow.mapSize.setScalar(2048);
    });
    const size = rooms.getSize(new THREE.Vector3());
    // Beyond a grid there is no indirect light at all. Where two overlap, the later one wins.
    const surroundings = new LightProbeGridWebGL(8 * radius, 2 * radius, 8 * radius, 2, 1, 2);
    const grids = [surroundings, new LightProbeGridWebGL(size.x, size.y, size.z)];
    for (const grid of grids) grid.position.copy(center);
    scene.add(...grids);
    return {
        /** Gives the bytes of their textures, whose texels are four halves. */
        bake() {
            let bytes = 0;
            for (const grid of grids) {
                grid.bake(renderer, scene, { bounces: 1 });
                const { width, height, depth } = /** @type {THREE.Data3DTexture} */ (grid.texture).image;
                bytes += 8 * width * height * depth;
            }
            renderer.getContext().readPixels(0, 0, 1, 1, WebGL2RenderingContext.RGBA, WebGL2RenderingContext.UNSIGNED_BYTE, new Uint8Array(4));
            return bytes;
        },
        /** @param {import('../../integrations/three/lighttight/shots.js').ShotList} list */
        async shoot(list) {
            const files = await takeShots(renderer, scene, list);
            return Promise.all(files.map(async (file) => [file.name, Array.from(new Uint8Array(await file.arrayBuffer()))]));
        },
    };
}
