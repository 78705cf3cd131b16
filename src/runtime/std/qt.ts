/** The strings and lists of Qt 5, which its programs use in place of the standard library's. Each is one pointer to shared data. */
import type { Image } from "../../binary/image.ts";
import type { LibraryClass, Prefix } from "./classes.ts";

const ARRAY_DATA: Prefix = {
  name: "QArrayData",
  members: [
    [0, "int", "ref"],
    [4, "int", "size"],
    [8, "int", "alloc"],
    [16, "size", "offset"],
  ],
  isWhole: true,
};

const LIST_DATA: Prefix = {
  name: "QListData::Data",
  members: [
    [0, "int", "ref"],
    [4, "int", "alloc"],
    [8, "int", "begin"],
    [12, "int", "end"],
    [16, "array", "array"],
  ],
  isWhole: true,
};

const handle = (name: string, block: Prefix): LibraryClass => ({
  kind: "handle",
  name,
  size: 8,
  members: [[0, "block", "d"]],
  block,
});

const HANDLES: readonly (readonly [RegExp, LibraryClass])[] = [
  [/^(QString|QByteArray|QVector<[^<>]*(<.*>[^<>]*)?>)$/, handle("QString", ARRAY_DATA)],
  [/^(QListData|QStringList|QList<[^<>]*(<.*>[^<>]*)?>)$/, handle("QList", LIST_DATA)],
];

/** Other versions have other layouts. */
export const usesQt5 = ({ neededLibraries }: Image): boolean =>
  neededLibraries.some((name) => /Qt5Core|QtCore\.framework\/Versions\/5\//.test(name));

export const qtClassNamed = (name: string): LibraryClass | undefined =>
  HANDLES.find(([pattern]) => pattern.test(name))?.[1];
