"""An OpenCL file in an editor, from the first diagnostic to the outline."""

from lsprotocol import types

KERNEL = """\
float halved(float v) { return v / 2; }
kernel void blend(global float4 *data) { size_t i = get_global_id(0);
    data[i].x = mix(halved(1), 2, 0.5f);
    if (get_local_id(0)) barrier(CLK_GLOBAL_MEM_FENCE);
}
"""


async def test_an_opencl_session(editor):
    await editor.start({"textDocument": {"publishDiagnostics": {"relatedInformation": True}}})
    client, document = editor.client, editor.document("k.cl")
    editor.open("k.cl", KERNEL, "opencl")
    (diagnostic,) = await editor.shows("k.cl", "workitem-barrier-divergent")
    assert "get_local_id" in diagnostic.related_information[0].message

    of_kernel, of_builtin = [(await editor.hover("k.cl", *at)).contents.value for at in ((1, 13), (2, 17))]
    assert "void blend(global float4 *data)" in of_kernel and "LOOPS" in of_kernel
    assert "gentype mix(" in of_builtin and "built-in of the OpenCL standard" in of_builtin
    (lens,) = await client.text_document_code_lens_async(types.CodeLensParams(document))
    assert lens.command.title.startswith("LOOPS in PoCL 7.1, 2 regions")

    help_ = await client.text_document_signature_help_async(types.SignatureHelpParams(document, types.Position(2, 31)))
    assert help_.signatures[0].parameters[help_.active_parameter].label == "gentype y"
    (target,) = await client.text_document_definition_async(types.DefinitionParams(document, types.Position(2, 22)))
    assert target.range == editor.range(0, 6, 12)
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert [symbol.name for symbol in symbols] == ["halved", "blend"]

    async def complete(column, trigger):
        context = types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, trigger)
        params = types.CompletionParams(document, types.Position(2, column), context)
        return [item.label for item in await client.text_document_completion_async(params)]

    assert (await complete(12, "."))[:4] == ["x", "y", "z", "w"]
    assert await complete(20, "(") == []

    editor.change("k.cl", KERNEL.replace("0.5f);", "0.5f)"))
    await editor.shows("k.cl", "syntax-error")
