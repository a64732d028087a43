autocmd BufNewFile,BufRead *.tfsession set filetype=tfsession
