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
    const grid = new LightProbeGridWebGL(size.x, size.y, size.z);
    grid.position.copy(center);
    scene.add(grid);
    return {
        /** Gives the bytes of its texture, whose texels are four halves. */
        bake() {
            grid.bake(renderer, scene, { bounces: 1 });
            renderer.getContext().readPixels(0, 0, 1, 1, WebGL2RenderingContext.RGBA, WebGL2RenderingContext.UNSIGNED_BYTE, new Uint8Array(4));
            const { width, height, depth } = /** @type {THREE.Data3DTexture} */ (grid.texture).image;
            return 8 * width * height * depth;
        },
        /** @param {import('../../integrations/three/lighttight/shots.js').ShotList} list */
        async shoot(list) {
            const files = await takeShots(renderer, scene, list);
            return Promise.all(files.map(async (file) => [file.name, Array.from(new Uint8Array(await file.arrayBuffer()))]));
        },
    };
}
