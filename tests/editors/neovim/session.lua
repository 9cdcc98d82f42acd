-- What a user does in Neovim, in one session.
local steps = {}
for _, part in ipairs({ "editing", "views", "setup" }) do
  vim.list_extend(steps, require(part))
end
require("user").run(steps)
