-- 'indentexpr' for MLIR. It looks at the statement above only, so a huge function costs no more than a small one.
local M = {}

local LONGEST_STATEMENT = 200 -- lines to search for an opening bracket

--- A line without its strings, its comment, and the operators that look like brackets.
local function code(lnum)
  local line = vim.fn.getline(lnum):gsub("\\.", ""):gsub('"[^"]*"', '""'):gsub("//.*", "")
  return vim.trim((line:gsub("%->", ":"):gsub("[<>]=", "")))
end

local function previous_code(lnum)
  repeat
    lnum = vim.fn.prevnonblank(lnum - 1)
  until lnum == 0 or code(lnum) ~= ""
  return lnum
end

--- How many brackets the text closes that it did not open, and how many it leaves open.
local function unmatched(text)
  local closed, open = 0, 0
  for bracket in text:gmatch("[%[%](){}<>]") do
    if bracket:find("[%[({<]") then
      open = open + 1
    elseif open > 0 then
      open = open - 1
    else
      closed = closed + 1
    end
  end
  return closed, open
end

local function is_label(text)
  return text:find("^%^[%w_$.-]+%s*:") or text:find("^%^[%w_$.-]+%b()%s*:")
end

local function continues_op(text)
  return text:find("^:") or text:find("^attributes%f[%W]%s*[^=%s]") or text:find("^requires%s+#")
end

--- The line on which the construct that ends on `lnum` begins.
local function first_line(lnum)
  local start, pending = lnum, 0
  for _ = 1, LONGEST_STATEMENT do
    local text = code(start)
    -- A leading bracket has already moved its line back out.
    local closed, open = unmatched((text:gsub("^[%])}>]+", "")))
    pending = math.max(pending - open, 0) + closed
    if pending == 0 and not continues_op(text) then
      return start
    end
    start = previous_code(start)
    if start == 0 then
      break
    end
  end
  return lnum
end

---@param lnum integer
---@return integer
function M.of(lnum)
  local above = previous_code(lnum)
  if above == 0 then
    return 0
  end
  local before, text = code(above), code(lnum)
  local _, open = unmatched(before)
  local levels = (open > 0 or is_label(before)) and 1 or 0
  if text:find("^[%])}>]") or is_label(text) then
    levels = levels - 1
  elseif continues_op(text) then
    levels = levels + 2
  end
  return math.max(vim.fn.indent(first_line(above)) + levels * vim.fn.shiftwidth(), 0)
end

return M
