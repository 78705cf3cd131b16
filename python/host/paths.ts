// Pyodide is a POSIX system on any host. On Windows it sees `C:\work\a.py` as `/C:/work/a.py`, and a share as
// `//server/share`. Elsewhere paths are the same on both sides.

const IS_WINDOWS = process.platform === "win32";
/** No Windows name holds a colon. So a drive starts the path, even where Python has put a folder before it. */
const UP_TO_DRIVE = /^(?:.*\/)?(?=[a-z]:(?:\/|$))/is;

export function pythonPath(path: string, isWindows = IS_WINDOWS): string {
  if (!isWindows) return path;
  return path.replaceAll("\\", "/").replace(UP_TO_DRIVE, "/");
}

export function hostPath(path: string, isWindows = IS_WINDOWS): string {
  if (!isWindows) return path;
  // `C:` alone would be the working folder on that drive.
  return pythonPath(path, true)
    .replace(/^\/([a-z]:)\/?/i, "$1/")
    .replaceAll("/", "\\");
}
