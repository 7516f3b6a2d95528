module.exports = [
  require('@eslint/js').configs.recommended,
  { languageOptions: { globals: { Buffer: 'readonly', process: 'readonly' } } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'script', globals: { document: 'readonly' } } },
];
