" CORBA, COM and Web IDL files also end in .idl. Only cudagen's open a struct's fields with <.
function! s:LooksLikeCudagen() abort
  let text = "\n" . join(getline(1, 500), "\n")
  if text =~# '\v\n\s*(interface|module|coclass|library|dictionary)\s+\h\w*\s*[{:;]'
    return 0
  endif
  return text =~# '\v\n\s*(extern\s|import\s+"[^"]*"\s*;|\h\w*\s*(\([^()]*\)\s*)?(\@\w+\s*)?\<)'
endfunction

autocmd BufNewFile,BufRead *.idl if s:LooksLikeCudagen() | setlocal filetype=cudagen | endif
