# fftune_headers(<folder>): a target that makes "<folder>/..." includable, and no other part's
# headers, so that an include against the direction of the dependencies does not compile.
function(fftune_headers folder)
  set(root ${PROJECT_BINARY_DIR}/parts/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  add_library(fftune_${folder}_headers INTERFACE)
  target_include_directories(fftune_${folder}_headers INTERFACE ${root})
endfunction()

# fftune_module(<name> <source>...): a module, lib/fftune/<name>.so.
function(fftune_module name)
  add_library(fftune_${name} MODULE ${ARGN})
  set_target_properties(fftune_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${FFTUNE_PRIVATE_DIRECTORY})
  target_link_libraries(fftune_${name} PRIVATE fftune_engine_headers)
  target_link_options(fftune_${name} PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
  add_dependencies(fftune_modules fftune_${name})
endfunction()
