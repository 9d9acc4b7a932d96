import pytest

from solpi_doctor.solpi.known_bugs import FALSE_SUCCESS

RUN = "const ran = await bash.execute(id, thenRun, signal);"


@pytest.mark.parametrize(
    "source",
    [
        f"{RUN}\nif (ran.isError) throw new Error(FAILED);",
        f"{RUN}\nconst failed = (ran as any).isError === true;",
        f"{RUN}\nreturn {{ content, isError: ran?.isError }};",
        f"{RUN}\nif (failed(ran)) fail();\nfunction failed(r: Result) {{ return r.isError; }}",
        "const { content, isError } = await createBashTool(cwd).execute(id);\nif (isError) fail();",
        "let ran;\ntry { ran = await bash.execute(id); } catch {}\nmark(ran.isError ? a : b);",
    ],
)
def test_a_test_of_the_shells_result_is_the_fix(source):
    assert FALSE_SUCCESS.is_fixed_in({"then-run.ts": source})


@pytest.mark.parametrize(
    "source",
    [
        RUN,
        f"const changed = await tool.execute(id);\nif (changed.isError) return changed;\n{RUN}",
        f"{RUN}\nconst style = context.isError ? red : green;",
        f"{RUN}\nconsole.log(ran.isError);",
        f'{RUN}\nconst note = "if (ran.isError) is still to do";',
        f"{RUN} /* if (ran.isError) fail(); */",
        f"{RUN}\nfunction isErrorResult(result) {{ return result.isError; }}",
        f"{RUN}\nif (isErrorResult(changed)) skip();\nconst isErrorResult = (r) => r.isError;",
    ],
)
def test_any_other_is_error_is_not(source):
    assert not FALSE_SUCCESS.is_fixed_in({"then-run.ts": source})
