// Draws a scene with a look's glare, bloom and afterglow. look_steps.glsl has the steps.
import { DepthTexture, FloatType, HalfFloatType, NearestFilter, NoBlending, ShaderMaterial, Vector2, Vector4, WebGLRenderTarget } from 'three';
import { FullScreenQuad } from 'three/addons/postprocessing/Pass.js';

const SIDE = 64;

const VERTEX = 'varying vec2 vUv; void main() { vUv = uv; gl_Position = vec4(position.xy, 0.0, 1.0); }';

/** By step, what it does with its four values. */
const MAINS = {
    compose: `float depth = texelFetch(second, pixel, 0).r;
        gl_FragColor = lookCompose(texelFetch(source, pixel, 0).rgb, values.z > 0.0 ? depth <= values.x : depth >= values.x, values.y);`,
    reduce: `gl_FragColor = lookReduce(source, vUv, values.x, values.y);
        if (values.z > 0.0) gl_FragColor.rgb = mix(gl_FragColor.rgb, texelFetch(second, pixel, 0).rgb, values.z);`,
    combine: `gl_FragColor = vec4(texture(source, vUv).rgb + lookEnlarge(second, vUv) * values.rgb, 1.0);
        #include <tonemapping_fragment>
        #include <colorspace_fragment>`,
};

/** @type {(side: number, type: import('three').TextureDataType) => WebGLRenderTarget} */
const image = (side, type) => new WebGLRenderTarget(side, side, { type, minFilter: NearestFilter, magFilter: NearestFilter, depthBuffer: false });

export class Glow {
    #picture = new WebGLRenderTarget(1, 1, { type: HalfFloatType, depthTexture: new DepthTexture(1, 1) });
    #composite = image(1, HalfFloatType);
    #large = image(4 * SIDE, HalfFloatType);
    #small = image(2 * SIDE, HalfFloatType);
    /** Half floats would stop a slow afterglow short of its end. */
    #histories = [image(SIDE, FloatType), image(SIDE, FloatType)];
    #quad = new FullScreenQuad();
    #materials;
    /** Since the last frame that was drawn. */
    #seconds = Infinity;

    /** @param {string} shader the text of look_steps.glsl */
    constructor(shader) {
        const material = (/** @type {string} */ main) =>
            new ShaderMaterial({
                uniforms: { source: { value: null }, second: { value: null }, values: { value: new Vector4() } },
                vertexShader: VERTEX,
                fragmentShader: `uniform sampler2D source, second; uniform vec4 values; varying vec2 vUv;\n${shader}
                    void main() { ivec2 pixel = ivec2(gl_FragCoord.xy);\n${main}\n}`,
                blending: NoBlending,
                depthTest: false,
                depthWrite: false,
            });
        this.#materials = { compose: material(MAINS.compose), reduce: material(MAINS.reduce), combine: material(MAINS.combine) };
    }

    /** @param {number} seconds Infinity after a cut */
    advance(seconds) {
        this.#seconds += seconds;
    }

    /**
     * It always draws through its own target, as materials would be compiled again at the first room with a glow.
     * @param {import('three').WebGLRenderer} renderer
     * @param {import('three').Scene} scene
     * @param {import('three').Camera} camera
     * @param {import('./bake.js').LookValues} look
     * @param {number} exposure
     */
    render(renderer, scene, camera, look, exposure) {
        const target = renderer.getRenderTarget();
        const { x: width, y: height } = target ? new Vector2(target.width, target.height) : renderer.getDrawingBufferSize(new Vector2());
        this.#picture.samples = target?.samples ?? (renderer.getContextAttributes()?.antialias ? 4 : 0);
        for (const own of [this.#picture, this.#composite]) own.setSize(width, height);
        renderer.setRenderTarget(this.#picture);
        renderer.render(scene, camera);

        /** @type {(step: keyof typeof MAINS, to: WebGLRenderTarget | null, source: WebGLRenderTarget, second: import('three').Texture | null, values: number[]) => void} */
        const draw = (step, to, source, second, values) => {
            const { uniforms } = (this.#quad.material = this.#materials[step]);
            uniforms.source.value = source.texture;
            uniforms.second.value = second;
            uniforms.values.value.fromArray([...values, 0, 0]);
            renderer.setRenderTarget(to);
            this.#quad.render(renderer);
        };
        const far = new Vector4(0, 0, -Math.max(look.farDistance, 0.001), 1).applyMatrix4(camera.projectionMatrix);
        const depth = camera.reversedDepth ? Math.max(far.z / far.w, 0) : Math.min(0.5 + (0.5 * far.z) / far.w, 1);
        draw('compose', this.#composite, this.#picture, this.#picture.depthTexture, [depth, 2 ** look.glare, Number(camera.reversedDepth)]);
        const [history, before] = this.#histories.reverse();
        if (look.bloom > 0) {
            draw('reduce', this.#large, this.#composite, null, [4 * SIDE, exposure]);
            draw('reduce', this.#small, this.#large, null, [2 * SIDE, exposure]);
            draw('reduce', history, this.#small, before.texture, [SIDE, exposure, look.afterglow > 0 ? 2 ** (-this.#seconds / look.afterglow) : 0]);
        }
        this.#seconds = look.bloom > 0 ? 0 : Infinity;
        draw('combine', target, this.#composite, history.texture, look.tint.map((channel) => channel * look.bloom));
    }
}
