import sys

from spv_lsp.dialect import jsonlines, releases
from spv_lsp.dialect.generate import sources

for release in map(int, sys.argv[1:]):
    (jsonlines.DATA / releases.file_name(release)).write_text(sources.release_data(release))
