export async function bundleViewer() {}
