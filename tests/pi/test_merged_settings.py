from solpi_doctor.pi.host import read_host
from solpi_doctor.pi.target import Target
from solpi_doctor.system.drafts import Draft, Drafts


def test_a_draft_of_mcp_json_counts_in_place_of_the_file(doctor):
    (doctor.agent / "settings.json").write_text('{"codemode": {"mode": "only"}}')
    mcp = doctor.agent / "mcp.json"
    mcp.write_text('{"mcpServers": {"a": {}}}')
    target = Target(project=str(doctor.project), agent_dir=str(doctor.agent))
    drafts = Drafts({str(mcp): Draft(str(mcp), b'{"autoEnableCodemode": false}')})
    assert read_host(target, None).settings().mcp_starts_codemode
    assert not read_host(target, None, drafts).settings().mcp_starts_codemode
