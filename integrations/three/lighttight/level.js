// A level that `lighttight export --engine three` has written, with its baked light, for three.js's WebGLRenderer.
import { DoubleSide, Group, Mesh, MeshBasicMaterial, MeshStandardMaterial, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

import { Bake, download } from './bake.js';
import { Exposure } from './exposure.js';
import { Lights } from './lights.js';
import { inPlaces, lightMaterial } from './materials.js';
import { MovingRoom } from './moving_room.js';

/** @typedef {{area?: string, places?: [number, number], sky?: boolean, castsShadow?: boolean, room?: number}} Carried what a node's extras hold for us */

/** @param {import('three').Material} material */
function asSky(material) {
    if (!(material instanceof MeshStandardMaterial)) return material;
    const { side, vertexColors } = material;
    const glows = material.emissive.getHex() !== 0;
    const color = glows ? material.emissive.clone().multiplyScalar(material.emissiveIntensity) : material.color;
    return new MeshBasicMaterial({ color, map: glows ? material.emissiveMap : material.map, side, vertexColors });
}

export class LighttightLevel extends Group {
    /** @param {string} folder the address of the folder that holds level.json */
    static async load(folder) {
        const [bake, gltf, shader] = await Promise.all([
            Bake.load(folder),
            new GLTFLoader().loadAsync(`${folder}/level.glb`),
            download(new URL('./lsao_textures.glsl', import.meta.url)).then((response) => response.text()),
        ]);
        const rooms = await Promise.all((bake.data.movingRooms ?? []).map((_, i) => Bake.load(`${folder}/room${i}`)));
        return new LighttightLevel(bake, gltf, shader, rooms);
    }

    #shader;

    /**
     * @param {Bake} bake
     * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} gltf
     * @param {string} shader
     * @param {Bake[]} rooms those of the rooms that move
     */
    constructor(bake, gltf, shader, rooms = []) {
        super();
        this.#shader = shader;
        this.bake = bake;
        this.cameras = gltf.cameras;
        this.animations = gltf.animations;
        this.add(gltf.scene);
        this.updateMatrixWorld();
        /** @type {MovingRoom[]} */
        this.movingRooms = [];
        gltf.scene.traverse((node) => {
            const index = node.userData.lighttight?.carries;
            const data = bake.data.movingRooms?.[index];
            if (data) this.movingRooms[index] = new MovingRoom(data, rooms[index], node);
        });
        gltf.scene.traverse((mesh) => {
            if (!(mesh instanceof Mesh)) return;
            // A node whose mesh has several materials becomes a group of meshes.
            const carried = /** @type {Carried} */ (mesh.userData.lighttight ?? mesh.parent?.userData.lighttight ?? {});
            if (carried.sky) {
                mesh.material = asSky(mesh.material);
                return;
            }
            const room = this.movingRooms[carried.room ?? -1];
            if (room) mesh.material = room.copyOf(mesh.material);
            this.#lightMesh(mesh, carried.places, room);
            mesh.castShadow = carried.castsShadow !== false && !mesh.material.userData.lighttight?.clear;
            mesh.material.shadowSide = DoubleSide; // the back of a wall stops light too
        });
        this.lights = new Lights(this, bake);
        this.exposure = new Exposure(bake);
        this.#updateBakes();
    }

    /**
     * Gives an object and its children the baked light of wherever each of their pixels is, and lets shadows fall on them.
     * @param {import('three').Object3D} object
     * @param {MovingRoom} [room] the one of movingRooms that it rides in; call this again when it gets out
     */
    light(object, room) {
        object.traverse((mesh) => mesh instanceof Mesh && this.#lightMesh(mesh, undefined, room));
    }

    /** The names of the doors' portals. */
    get doors() {
        return this.bake.data.portals.filter((portal) => portal.door).map((portal) => portal.name);
    }

    /**
     * Sets the light that a door lets through. Its leaf is the game's to move.
     * @param {string} name its portal's or its leaf's
     * @param {number} open from 0, which is shut, to 1
     */
    setDoor(name, open) {
        const named = this.#bakes.flatMap((bake) =>
            bake.data.portals.flatMap((portal, i) => (portal.door && (portal.name === name || portal.leaves.includes(name)) ? [{ bake, i }] : [])),
        );
        if (named.length === 0) throw new Error(`the level has no door '${name}'; it has ${this.doors.join(', ') || 'none'}`);
        for (const { bake, i } of named) bake.open[i] = open > 0 ? Math.min(open, 1) : 0;
    }

    /** The names of the groups of lamps and emissive materials. */
    get lampGroups() {
        return [...this.bake.groups.keys()];
    }

    /**
     * Multiplies all of a group's light: direct, emitted and bounced.
     * @param {string} name
     * @param {number} factor 0 is off, and 1 is as it was baked
     */
    setLampGroup(name, factor) {
        if (!this.bake.groups.has(name)) throw new Error(`the level has no lamp group '${name}'; it has ${this.lampGroups.join(', ') || 'none'}`);
        this.bake.groups.set(name, factor > 0 ? factor : 0);
    }

    /**
     * The name of the area that a point of the world is in.
     * @param {Vector3} position
     */
    areaAt(position) {
        return this.movingRooms.find((room) => room.areaAt(position))?.name ?? this.bake.areaAt(position.clone().applyMatrix4(this.bake.bakeFromWorld)).name;
    }

    /**
     * Call it before each frame. It gives the factor for the renderer's toneMappingExposure.
     * @param {import('three').Object3D} viewer the camera, or the character that it follows
     * @param {number} seconds since the last frame
     */
    update(viewer, seconds) {
        this.updateWorldMatrix(true, false);
        this.#updateBakes();
        const eye = viewer.getWorldPosition(new Vector3());
        this.lights.update(eye, this.matrixWorld);
        const riding = this.movingRooms.map((room) => room.areaAt(eye)).find(Boolean);
        return this.exposure.advance(eye.applyMatrix4(this.bake.bakeFromWorld), seconds, riding);
    }

    get #bakes() {
        return [this.bake, ...this.movingRooms.map((room) => room.bake)];
    }

    #updateBakes() {
        this.bake.update(this.matrixWorld);
        for (const room of this.movingRooms) room.update(this.bake);
    }

    /**
     * @param {Mesh} mesh
     * @param {[number, number]} [places]
     * @param {MovingRoom} [room]
     */
    #lightMesh(mesh, places, room) {
        mesh.geometry = inPlaces(mesh.geometry, places);
        mesh.receiveShadow = true;
        for (const material of [mesh.material].flat()) lightMaterial(material, this.#shader, (room ?? this).bake.uniforms);
    }
}
