export * from './passes/toolkit.ts';
