/** What the server adds to LSP. `docs/server.md` describes it. */

export interface Status {
  uri: string;
  state: "compiling" | "idle" | "not-checked" | "excluded";
  message: string;
}

export interface KernelEntry {
  name: string;
  role: "kernel" | "specialization";
  detail: string;
  position: { line: number; character: number };
}

export interface KernelFile {
  uri: string;
  note: string;
  entries: KernelEntry[];
}

export interface Question {
  kind: "question";
  prompt: string;
  choices?: string[];
  value?: string;
}

export interface Diff {
  kind: "diff";
  title: string;
  language: string;
  before: string;
  after: string;
  summary: string;
}

export type View =
  | { kind: "message"; message: string }
  | { kind: "file"; uri: string }
  | { kind: "text"; title: string; language: string; text: string }
  | Diff
  | { kind: "kernels"; files: KernelFile[]; omitted: number }
  | Question;

export const BINARY_SCHEME = "kernel-lsp-binary";

export const SECTION = "kernel-lsp";

const LANGUAGES = ["c", "cpp", "cuda-cpp", "hip", "opencl", "llvm", "spirv", "mlir", "python"];

export const DOCUMENTS = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  ...["llvm", "spirv", "mlir"].map((language) => ({ language, scheme: BINARY_SCHEME })),
];
