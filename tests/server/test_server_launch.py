"""A host and its kernel, in an editor."""

from lsprotocol import types

KERNEL = "kernel void fade(global int *v, int n) {}\n"
HOST = """void run(cl_program program, int n) {
  cl_kernel k = clCreateKernel(program, "fade", NULL);
  clSetKernelArg(k, 1, sizeof n, &n);
}
"""
PYTHON = 'import pyopencl as cl\ncl.Program(c, open("a.cl").read()).build().fade(q, size, None, v, n)\n'


async def start(editor):
    await editor.start()
    editor.open("a.cl", KERNEL, "opencl")
    editor.open("a.py", PYTHON, "python")
    editor.open("host.c", HOST, "c")
    for name in ("a.cl", "a.py", "host.c"):
        await editor.shows(name)


async def test_hints_definition_and_references_cross_to_the_kernel(editor):
    await start(editor)
    client, whole = editor.client, types.Range(types.Position(0, 0), types.Position(4, 0))
    (hint,) = await client.text_document_inlay_hint_async(types.InlayHintParams(editor.document("host.c"), whole))
    assert (hint.position, hint.label.strip()) == (types.Position(2, 21), "n")
    kernel = types.Location(editor.uri("a.cl"), editor.range(0, 12, 16))
    names = {"host.c": editor.range(1, 40, 46), "a.py": editor.range(1, 43, 47)}
    for name, place in names.items():
        params = types.DefinitionParams(editor.document(name), place.start)
        assert list(await client.text_document_definition_async(params)) == [kernel]
    params = types.ReferenceParams(types.ReferenceContext(False), editor.document("a.cl"), kernel.range.start)
    references = await client.text_document_references_async(params)
    assert all(types.Location(editor.uri(name), place) in references for name, place in names.items())


async def test_an_unsaved_edit_of_the_kernel_rechecks_its_hosts(editor):
    await start(editor)
    editor.change("a.cl", KERNEL.replace(", int n", ""))
    await editor.shows("host.c", "launch-argument-index")
    await editor.shows("a.py", "launch-argument-count")
    editor.change("a.cl", KERNEL)
    await editor.shows("host.c")
    await editor.shows("a.py")


async def test_a_large_host_gets_its_findings_after_a_pause(editor):
    await start(editor)
    padding = f"/* {'.' * 200_000} */\n"
    editor.change("host.c", HOST.replace("k, 1", "k, 2") + padding)
    await editor.shows("host.c", "launch-argument-index")
    editor.change("host.c", HOST + padding)
    await editor.shows("host.c")
