// The URL paths of a tournament's resources, as pages and in the API.

/** The server trims names, so a leading space stops `..` or `/x` from being read as a path. */
const encodeName = (name) => encodeURIComponent(/^[./]/.test(name) ? ` ${name}` : name);

const createPaths = (root) => ({
  tournament: (id) => `${root}/${id}`,
  table: (id, table) => `${root}/${id}/tables/${table}`,
  round: (id, table, round) => `${root}/${id}/tables/${table}/rounds/${round}`,
  player: (id, name) => `${root}/${id}/players/${encodeName(name)}`,
});

export const pagePaths = createPaths("/t");
export const apiPaths = {
  ...createPaths("/tournaments"),
  team: (name) => `/teams/${encodeName(name)}`,
};
