import js from '@eslint/js';
import globals from 'globals';

export default [
    { ignores: ['build*/', 'results/'] },
    js.configs.recommended,
    { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
    { files: ['integrations/**', 'validation/**', 'tests/engines/three_shots.js', 'tests/field/three_page.js', 'tests/report/**'], languageOptions: { globals: globals.browser } },
    { files: ['tests/engines/**', 'tests/field/three.js', 'tests/report/**'], languageOptions: { globals: globals.node } },
];
