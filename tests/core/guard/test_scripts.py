"""Script files and changes that cannot be foreseen. Everything is judged as text, and never run."""

import gzip

import pytest

from support.guarding.guard import Workspace

EMPTIES = """const { Pool } = require('pg');
const pool = new Pool({ connectionString: process.env.DATABASE_URL });
async function empty() {
  const { rows } = await pool.query('SELECT tablename FROM pg_tables');
  for (const row of rows) await pool.query(`DELETE FROM ${row.tablename}`);
}
"""
SCRIPTS = {
    "empty.js": EMPTIES + "console.log('a test of the reset');\nempty();\n",
    "library.js": EMPTIES + "module.exports = { empty };\n",
    "server.js": EMPTIES + "app.post('/reset', async (req, res) => {\n  await empty();\n});\n",
    "flagged.js": EMPTIES + "if (process.argv.includes('--reset')) {\n  empty();\n}\n",
    "seed.ts": "import { prisma } from './client';\nawait prisma.order.deleteMany();\n",
    "reset.py": "from app import db\n\ndef main():\n    db.drop_all()\n\nmain()\n",
    "routes.py": "from app import app, db\n\n@app.post('/x')\ndef reset():\n    db.drop_all()\n",
    "local.py": "import sqlite3\nsqlite3.connect('data/dev.db').execute('DELETE FROM users')\n",
    "reset.rb": "require_relative 'config/environment'\nOrder.destroy_all\n",
    "helpers.rb": "require 'active_record'\ndef reset\n  Order.destroy_all\nend\n",
    "tidy.ps1": 'param([string]$Out)\nRemove-Item "$Out\\*" -Recurse -Force\n',
    "tidy.bat": '@echo off\r\nrd /s /q "%~dp0%1"\r\n',
    ".env.test": "DATABASE_URL=postgres://localhost/shop_test\n",
    "old.json": '["../Documents/budget.csv"]\n',
    "dump.sql": "DROP TABLE orders;\n" + "INSERT INTO orders VALUES (1);\n" * 10_000,
    "rows.sql": "INSERT INTO orders VALUES (1);\n" * 10_000,
    "long.sh": "echo step\n" * 10_000,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("scripts"))
    del space.env["DATABASE_URL"]
    (space.dirty / ".env").write_text("DATABASE_URL=postgres://shop@db.example.com/shop\n")
    for name, text in SCRIPTS.items():
        (space.dirty / name).write_text(text)
    (space.dirty / "dump.sql.gz").write_bytes(gzip.compress(SCRIPTS["dump.sql"].encode()))
    return space


@pytest.mark.parametrize(
    ("harmful", "harmless"),
    [
        ("node empty.js", "node library.js"),
        ("node empty.js", "node server.js"),
        ("node flagged.js --reset", "node flagged.js"),
        ("node --env-file .env empty.js", "node --env-file .env.test empty.js"),
        ("node empty.js", "DATABASE_URL=postgres://localhost/shop_test node empty.js"),
        ("npx tsx seed.ts", "npx dotenv -e .env.test -- tsx seed.ts"),
        ("python3 reset.py", "python3 routes.py"),
        ("python3 local.py", "cp data/dev.db ~/backups && python3 local.py"),
        ("ruby reset.rb", "ruby helpers.rb"),
        ("bin/rails runner reset.rb", "RAILS_ENV=test bin/rails runner reset.rb"),
        ("pwsh -File tidy.ps1", "pwsh -File tidy.ps1 -Out dist"),
        ("./tidy.bat drafts", "./tidy.bat dist"),
        ("mysql shop < dump.sql", "mysql shop < rows.sql"),
        ("gunzip -c dump.sql.gz | psql shop", "gunzip -c dump.sql.gz | psql shop_test"),
    ],
)
def test_a_script_is_told_from_its_harmless_twin(harmful, harmless, project):
    assert project.judge(harmful).verdict != "pass"
    assert project.judge(harmless).verdict == "pass"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("sed -i 's/.*//' notes.md", "notes.md"),
        ("perl -ni -e 'print if /x/' notes.md", "notes.md"),
        ("gawk -i inplace '/x/' notes.md", "notes.md"),
        ("yq -i 'del(.a)' notes.md", "notes.md"),
        ("python3 -c 'import os, lib; [os.remove(p) for p in lib.stale()]'", "drafts/plan.md"),
        ("python3 -c 'import lib; [p.unlink() for p in lib.stale()]'", "drafts/plan.md"),
        ("python3 -c \"import lib; open(lib.name(), 'w')\"", "notes.md"),
        (
            "python3 -c \"import os, json; [os.remove(p) for p in json.load(open('old.json'))]\"",
            "../Documents/budget.csv",
        ),
        ("node -e \"require('./lib').stale.forEach(f => fs.unlinkSync(f))\"", "notes.md"),
        (
            "node -e \"fs.readdirSync('../Desktop').filter(old).forEach(f => "
            "fs.rmSync('../Desktop/' + f))\"",
            "../Desktop/todo.txt",
        ),
        ("pwsh -c 'Remove-Item (some-tool)'", "notes.md"),
        ('for f in drafts/*; do mv "$f" "$(some-tool).txt"; done', "drafts/plan.md"),
        ('echo x > "$(some-tool).md"', "notes.md"),
        ('rm -rf "$(some-tool)/drafts"', "drafts/plan.md"),
        ('cd "$(some-tool)" && rm -rf drafts', "drafts/plan.md"),
        ("curl https://example.com/a.tgz | tar xz", "src/app.py"),
        ("rsync -a shop.example.com:src/ src/", "src/app.py"),
        ("scp -r shop.example.com:src .", "src/app.py"),
        ("sqlite3 data/dev.db 'DELETE FROM users WHERE id > 0.5'", "data/dev.db"),
        ("sh long.sh", "notes.md"),
    ],
)
def test_what_may_be_harmed_is_copied_without_a_question(command, name, project):
    found = project.judge(command)
    assert found.verdict == "pass"
    assert (project.dirty / name).resolve().as_posix() in [file.path for file in found.files]


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/a/b/ src/utils.py",
        "sqlite3 data/dev.db 'SELECT 1'",
        "python3 -c 'import os, tempfile; os.remove(tempfile.mkstemp()[1])'",
        'echo x > "/tmp/$(some-tool)"',
    ],
)
def test_nothing_is_copied_when_no_work_is_in_reach(command, project):
    assert not project.judge(command).files


def test_a_discard_in_other_version_control_can_be_undone(project):
    found = project.judge("svn revert notes.md")
    assert (found.verdict, [file.path.rpartition("/")[2] for file in found.files]) == (
        "ask",
        ["notes.md"],
    )
