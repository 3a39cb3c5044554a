require('node:test')('adds', () => require('./add.js').add(1, 2));
