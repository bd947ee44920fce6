"""Files and folders that a tool will make again. Being ignored by git is not enough."""

import os
import re

_TOOL_FOLDERS = (
    r"node_modules|bower_components|__pycache__|__pypackages__|site-packages|DerivedData|htmlcov"
    r"|CMakeFiles|cmake-build-.*|zig-(?:out|cache)|storybook-static|playwright-report|test-results"
    r"|dist-newstyle|.*\.(?:egg-info|dist-info|dSYM)|\.[\w.-]*cache|\.(?:venv|tox|nox|eggs|next"
    r"|nuxt|output|turbo|vite|astro|angular|svelte-kit|docusaurus|expo|gradle|terraform|dart_tool"
    r"|nyc_output|hypothesis|ipynb_checkpoints|pnpm-store|stack-work|build|serverless|benchmarks)"
)
_OUTPUT_FOLDERS = r"dist|build|_build|target|coverage|_site|obj"
_SCRATCH_FOLDERS = r"\.?te?mp|logs?|caches?|venv"
_IGNORED_OUTPUT_FOLDERS = rf"(?i)(?:dist|build)[-_.].*|_*generated_*|{_SCRATCH_FOLDERS}|bazel-.*"
# These names mean output only at the top of a package: `storage/public` holds uploads.
_IGNORED_PACKAGE_FOLDERS = (
    r"(?i)out|bin|lib|es|esm|cjs|debug|release|vendor|deps|pods|site|public|gen|pkg|staticfiles"
)
_DEPENDENCY_FOLDERS = r"node_modules|bower_components|__pypackages__|site-packages|\.pnpm-store"
_ENVIRONMENT_PARTS = r"(?i)bin|scripts|lib(?:64)?|include|share|etc|man|pyvenv\.cfg|\.gitignore"
_MANIFESTS = (
    "package.json pyproject.toml setup.py Cargo.toml Makefile CMakeLists.txt pom.xml build.gradle "
    "build.gradle.kts go.mod mix.exs Gemfile composer.json Podfile manage.py mkdocs.yml hugo.toml "
    "foundry.toml obj"
)
_FILES = (
    r".*\.(?:py[co]|o|class|log(?:\.\d+)?(?:\.gz)?|tmp|temp|pid|lock|lockb|sock|orig|rej|sw[op]"
    r"|tsbuildinfo|gcda|gcno|profraw|prof|aux|synctex\.gz|[cm]?js\.map|css\.map|db-shm|tfplan)"
    r"|\.DS_Store|Thumbs\.db|\.coverage(?:\..*)?|coverage\.(?:xml|out|json)|lcov\.info|junit\.xml"
    r"|nohup\.out|a\.out|\.\w+cache|package-lock\.json|pnpm-lock\.yaml|go\.sum|\.terraform\.lock\.hcl"
    r"|\.zcompdump.*|\.\w+-session"
)
_IGNORED_FILES = (
    r".*\.(?:so|a|dylib|dll|exe|pdb|obj|lib|jar|war|whl|tgz|wasm|vsix|map|d|d\.ts|min\.\w+|out"
    r"|(?:generated|gen|g|pb)\.\w+)|.*_pb2(?:_grpc)?\.pyi?|_version\.py"
)
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def is_tool_folder(name: str) -> bool:
    return bool(re.fullmatch(_TOOL_FOLDERS, name))


def by_name(path: str) -> bool:
    """For paths on another machine, where the name is all there is."""
    folders = f"{_TOOL_FOLDERS}|{_OUTPUT_FOLDERS}|{_SCRATCH_FOLDERS}"
    names = path.split("/")
    return is_file_name(names[-1]) or any(re.fullmatch(folders, name) for name in names)


def is_file_name(name: str) -> bool:
    return bool(re.fullmatch(_FILES, name))


def is_folder(path: str, ignored: bool) -> bool:
    parent, _, name = path.rpartition("/")
    if is_tool_folder(name) or is_installed(path) or _is_cmake_output(path):
        return True
    if ignored and re.fullmatch(f"{_IGNORED_OUTPUT_FOLDERS}|{_OUTPUT_FOLDERS}", name):
        return True
    plausible = re.fullmatch(_IGNORED_PACKAGE_FOLDERS if ignored else _OUTPUT_FOLDERS, name)
    return bool(plausible) and any(
        os.path.exists(f"{parent}/{file}") for file in _MANIFESTS.split()
    )


def is_scratch(name: str) -> bool:
    """People keep things of their own in these."""
    return bool(re.fullmatch(_SCRATCH_FOLDERS, name, re.IGNORECASE))


def is_installed(path: str) -> bool:
    """Downloaded packages, or a cache that its tool has marked as one."""
    name = path.rpartition("/")[2]
    if re.fullmatch(_DEPENDENCY_FOLDERS, name) or _is_environment_part(path):
        return True
    return os.path.exists(f"{path}/CACHEDIR.TAG") and not os.path.exists(f"{path}/pyvenv.cfg")


def _is_environment_part(path: str) -> bool:
    """`python -m venv .` puts these beside a project's source, so its mark covers only them."""
    parent, _, name = path.rpartition("/")
    if not (re.fullmatch(_ENVIRONMENT_PARTS, name) and os.path.exists(f"{parent}/pyvenv.cfg")):
        return False
    return name != "scripts" or os.path.exists(f"{path}/python.exe")


def _is_cmake_output(path: str) -> bool:
    """`cmake .` leaves its cache beside the source."""
    return os.path.exists(f"{path}/CMakeCache.txt") and not os.path.exists(f"{path}/CMakeLists.txt")


def is_file(path: str, ignored: bool) -> bool:
    name = path.rpartition("/")[2]
    if is_file_name(name) or name == "CACHEDIR.TAG" or _is_environment_part(path):
        return True
    if ignored and re.fullmatch(_IGNORED_FILES, name):
        return True
    if ignored and name.endswith(".js") and os.path.exists(f"{path[:-3]}.ts"):
        return True
    return is_program(path)


def is_program(path: str) -> bool:
    if "." in path.rpartition("/")[2] or path.startswith(
        ("/usr/bin", "/usr/sbin", "/usr/lib", "/bin", "/sbin")
    ):
        return False
    try:
        with open(path, "rb") as file:
            return file.read(4) in _PROGRAM_STARTS
    except OSError:
        return False
