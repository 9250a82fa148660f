export const harmless = {};
